package dev.forebay.model.table;

import org.jspecify.annotations.Nullable;

/**
 * One column of a table.
 *
 * @param id never used again in its table
 * @param name as the user spelled it
 * @param lakeName legal in Avro, and unique in the table without regard to case
 * @param expression null unless it is generated
 */
public record Column(
        int id,
        String name,
        String lakeName,
        ColumnType type,
        boolean nullable,
        @Nullable ColumnExpression expression) {
    public Column(int id, String name, String lakeName, ColumnType type, boolean nullable) {
        this(id, name, lakeName, type, nullable, null);
    }

    public boolean isGenerated() {
        return expression != null;
    }

    Column withLakeName(String other) {
        return new Column(id, name, other, type, nullable, expression);
    }
}
