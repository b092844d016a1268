package dev.forebay.ingest;

import dev.forebay.model.service.Catalog;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.table.TableSpec;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.arrow.vector.VectorSchemaRoot;

/**
 * A batch of {@link JsonMessages}, and the definition that it was made for. Closing it frees the rows.
 *
 * @param table has gained the columns of the messages' new fields, if it takes such
 */
public record JsonBatch(TableDefinition table, VectorSchemaRoot rows) implements AutoCloseable {
    /**
     * Messages that do not fit the table add no column.
     *
     * @param values the messages that are rows. It is asked only if there is a new field.
     * @param reader reads all the messages, as often as it is called
     */
    public static JsonBatch read(
            Catalog catalog,
            TableDefinition table,
            Supplier<List<byte[]>> values,
            Function<TableDefinition, VectorSchemaRoot> reader) {
        try {
            return new JsonBatch(table, reader.apply(table));
        } catch (NewFieldException newField) {
            List<TableSpec.ColumnSpec> columns = NewColumns.ofJson(table, values.get());
            TableDefinition tried = NewColumns.tried(table, columns);
            try (VectorSchemaRoot rows = reader.apply(tried)) {
                NewColumns.check(tried, rows, 0);
            }
            TableDefinition grown = NewColumns.add(catalog, table, columns);
            return new JsonBatch(grown, reader.apply(grown));
        }
    }

    @Override
    public void close() {
        rows.close();
    }
}
