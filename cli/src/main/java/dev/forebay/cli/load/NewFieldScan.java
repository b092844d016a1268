package dev.forebay.cli.load;

import dev.forebay.client.ForebayClient;
import dev.forebay.ingest.NewColumns;
import dev.forebay.ingest.RowFile;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.TableAlterations;
import dev.forebay.model.table.TableChange;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.table.TableSpec;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Reads the files of a load once before it begins, so that all their new fields add columns in one change. */
final class NewFieldScan {
    private NewFieldScan() {}

    /** The definition with which to read the files. */
    static TableDefinition addColumns(ForebayClient client, TableDefinition table, Sources sources, RowFile first) {
        List<TableSpec.ColumnSpec> columns = new ArrayList<>(NewColumns.ofFile(table, first, client.allocator()));
        for (int nth = 1; nth < sources.count(); nth++) {
            String name = sources.name(nth);
            if (name.equals(Sources.STANDARD_INPUT) || !Files.isRegularFile(Path.of(name))) {
                throw new ForebayException(
                        ErrorCode.UNSUPPORTED,
                        "A load into table %s, which takes new fields, reads its files twice; only the first can be a pipe, and %s is no plain file"
                                .formatted(table.name(), sources.describe(nth)));
            }
            try (RowFile file = sources.open(nth)) {
                TableDefinition soFar = TableAlterations.apply(table, new TableChange.AddFields(columns));
                columns.addAll(NewColumns.ofFile(soFar, file, client.allocator()));
            }
        }
        return NewColumns.toRead(table, columns.isEmpty() ? table : client.addFields(table, columns));
    }
}
