package dev.forebay.sql.statement;

import dev.forebay.model.batch.ArrowSchemas;
import dev.forebay.model.batch.OmittedColumns;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.ColumnType;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.sql.duckdb.DuckErrors;
import dev.forebay.sql.duckdb.Literals;
import dev.forebay.sql.query.Output;
import dev.forebay.sql.query.PlannedQuery;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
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

    /** A cast to TIMESTAMP drops the offset in a text. This one converts to UTC, as the other ways of writing do. */
    static String assignmentCast(String value, ColumnType type) {
        ColumnType zoned = zoned(type);
        return Literals.cast(zoned.equals(type) ? value : Literals.cast(value, zoned), type);
    }

    private static ColumnType zoned(ColumnType type) {
        if (type instanceof ColumnType.ListOf list) {
            return new ColumnType.ListOf(zoned(list.element()));
        }
        if (type instanceof ColumnType.MapOf map) {
            return new ColumnType.MapOf(zoned(map.key()), zoned(map.value()));
        }
        if (type instanceof ColumnType.StructOf struct) {
            return new ColumnType.StructOf(struct.members().stream()
                    .map(member -> new ColumnType.Member(member.name(), zoned(member.type())))
                    .toList());
        }
        return type == ColumnType.Scalar.TIMESTAMP ? ColumnType.Scalar.TIMESTAMPTZ : type;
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
        refuse(column, "<", index, "is its ordering column, which an UPDATE cannot lower");
    }

    /** Refuses a row whose value of {@code column} is not that of the query's column at {@code index}. */
    void refuseChange(Column column, int index) {
        refuse(column, "IS DISTINCT FROM", index, "is a key column, which an UPDATE cannot change");
    }

    private void refuse(Column column, String comparison, int index, String reason) {
        String value = valueOf(column);
        String old = Output.column(index);
        String message = "%s, %s, ' to ', %s"
                .formatted(Literals.text(subject(table, column) + " " + reason + ": from "), shown(old), shown(value));
        values.put(
                column,
                "CASE WHEN %1$s %2$s %3$s THEN %4$s ELSE %1$s END"
                        .formatted(value, comparison, old, DuckErrors.raise(ErrorCode.INVALID_ROW, message)));
    }

    private static String shown(String value) {
        return "COALESCE(left(CAST(%s AS VARCHAR), %d), 'NULL')".formatted(value, SHOWN_CHARACTERS);
    }

    /** Columns that were not assigned are NULL, or in a wide table not written. */
    Output output(boolean deletes) {
        List<String> expressions = new ArrayList<>();
        table.columns().forEach(column -> expressions.add(Literals.cast(valueOf(column), column.type())));
        expressions.add(Boolean.toString(deletes));
        if (table.isResolved()) {
            expressions.add("from_hex('%s')"
                    .formatted(HexFormat.of().formatHex(OmittedColumns.markOf(table, values.keySet()))));
        }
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
        String message = "%s, %s, %s"
                .formatted(
                        Literals.text(subject(table, column) + ": '"),
                        shown(value),
                        Literals.text("' does not fit " + column.type()));
        return "COALESCE(TRY(%s), CASE WHEN %s IS NOT NULL THEN %s END)"
                .formatted(
                        assignmentCast(value, column.type()), value, DuckErrors.raise(ErrorCode.INVALID_ROW, message));
    }
}
