package dev.forebay.model.table;

/**
 * One column of a table.
 *
 * @param id never used again in its table
 * @param name as the user spelled it
 * @param lakeName legal in Avro, and unique in the table without regard to case
 */
public record Column(int id, String name, String lakeName, ColumnType type, boolean nullable) {
    Column withLakeName(String other) {
        return new Column(id, name, other, type, nullable);
    }
}
