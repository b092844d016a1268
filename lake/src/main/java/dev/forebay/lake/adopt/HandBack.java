package dev.forebay.lake.adopt;

import dev.forebay.lake.LakeTable;
import dev.forebay.lake.Rewrite;
import dev.forebay.lake.layout.TableContext;
import dev.forebay.lake.layout.TableOwnership;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.Properties;

/** Takes all that is Forebay's out of a table's folder, so that stock Hudi looks after the table again. */
final class HandBack {
    /** The settings that only stand in stock Hudi's way. Those that keep its writers to the layout stay. */
    private static final List<String> MARKS = List.of(
            TableOwnership.TABLE_ID_KEY,
            "hoodie.table.services.enabled",
            "hoodie.metadata.enable",
            "hoodie.parquet.small.file.limit");

    private final TableContext context;
    private final LakeTable table;

    HandBack(TableContext context, LakeTable table) {
        this.context = context;
        this.table = table;
    }

    /** The side files go last, since finishing with the timeline needs them. */
    void run() throws IOException {
        Optional<byte[]> stored = context.files().readIfPresent(context.folder().properties());
        if (stored.isEmpty()) {
            return;
        }
        Properties properties = TableProperties.parse(stored.get());
        if (context.table().id().toString().equals(properties.getProperty(TableOwnership.TABLE_ID_KEY))) {
            table.rollBackPendingFlushes();
            table.savepoints().forEach(savepoint -> table.dropSavepoint(savepoint.name()));
            // This gives the pending compaction if there is one.
            table.planRewrite(Rewrite.Scope.DUE).ifPresent(table::abandonRewrite);
            MARKS.forEach(properties::remove);
            TableProperties.write(context, properties);
        }
        if (!properties.containsKey(TableOwnership.TABLE_ID_KEY)) {
            context.files().delete(List.of(context.folder().ours()));
        }
    }
}
