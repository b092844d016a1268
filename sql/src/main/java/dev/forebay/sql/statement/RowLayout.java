package dev.forebay.sql.statement;

import dev.forebay.model.batch.ArrowSchemas;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.sql.duckdb.DuckErrors;
import dev.forebay.sql.duckdb.Literals;
import dev.forebay.sql.query.Output;
import dev.forebay.sql.query.PlannedQuery;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Builds the output that makes a query's columns into a write to one table, with assignment casts. */
final class RowLayout {
    private static final int SHOWN_CHARACTERS = 100;

    private final TableDefinition table;
    private final PlannedQuery query;
    private final Map<Column, String> values = new HashMap<>();

    RowLayout(TableDefinition table, PlannedQuery query) {
        this.table = table;
        this.query = query;
    }

    /** The named columns of a table, each of which may come once. */
    static List<Column> columnsNamed(TableDefinition table, List<String> names) {
        Set<Column> columns = new LinkedHashSet<>();
        for (String name : names) {
            if (!columns.add(table.column(name))) {
                throw new ForebayException(
                        ErrorCode.INVALID_ARGUMENT,
                        "Column '%s' of table %s is given twice".formatted(name, table.name()));
            }
        }
        return List.copyOf(columns);
    }

    static String subject(TableDefinition table, Column column) {
        return "Column '%s' of table %s".formatted(column.name(), table.name());
    }

    /** Fills {@code columns} from the query's columns, in order. */
    RowLayout assign(List<Column> columns) {
        for (int i = 0; i < columns.size(); i++) {
            values.put(columns.get(i), cast(i, columns.get(i)));
        }
        return this;
    }

    /** Refuses a row whose value of {@code column} is less than the query's column at {@code index}. */
    void refuseBelow(Column column, int index) {
        String value = valueOf(column);
        String old = Output.column(index);
        String message = "%s, %s, ' to ', %s"
                .formatted(
                        Literals.text(subject(table, column)
                                + " is its ordering column, which an UPDATE cannot lower: from "),
                        old,
                        value);
        values.put(
                column,
                "CASE WHEN %1$s < %2$s THEN %3$s ELSE %1$s END"
                        .formatted(value, old, DuckErrors.raise(ErrorCode.INVALID_ROW, message)));
    }

    /** Columns that were not assigned are NULL. */
    Output output(boolean deletes) {
        List<String> expressions = new ArrayList<>();
        table.columns().forEach(column -> expressions.add(Literals.cast(valueOf(column), column.type())));
        expressions.add(Boolean.toString(deletes));
        return new Output(expressions, ArrowSchemas.forWrite(table));
    }

    private String valueOf(Column column) {
        return values.getOrDefault(column, "NULL");
    }

    private String cast(int index, Column column) {
        String value = Output.column(index);
        if (query.columns().get(index).sqlType().equals(column.type().toString())) {
            return value;
        }
        String message = "%s, left(CAST(%s AS VARCHAR), %d), %s"
                .formatted(
                        Literals.text(subject(table, column) + ": '"),
                        value,
                        SHOWN_CHARACTERS,
                        Literals.text("' does not fit " + column.type()));
        return "COALESCE(TRY(%s), CASE WHEN %s IS NOT NULL THEN %s END)"
                .formatted(
                        Literals.cast(value, column.type()), value, DuckErrors.raise(ErrorCode.INVALID_ROW, message));
    }
}
