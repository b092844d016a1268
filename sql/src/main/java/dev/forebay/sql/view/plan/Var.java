package dev.forebay.sql.view.plan;

import dev.forebay.model.table.ColumnType;
import java.util.Set;

/**
 * One column somewhere in a view's plan.
 *
 * @param name its own in the whole plan
 * @param type in which its values are kept
 * @param sqlType its type in the query, which differs where a table could not have it
 */
public record Var(String name, ColumnType type, String sqlType) {
    static final String PREFIX = "_forebay_v";

    /** The type of a bare NULL, which takes any other. */
    static final String UNTYPED = "NULL";

    private static final Set<ColumnType> INTEGERS = Set.of(
            ColumnType.Scalar.TINYINT, ColumnType.Scalar.SMALLINT, ColumnType.Scalar.INTEGER, ColumnType.Scalar.BIGINT);

    /** Gives a value that is kept so its type in the query, under this name. */
    public String declaredAs(String value) {
        return (sqlType.equals(UNTYPED) ? "NULL" : "CAST(" + value + " AS " + sqlType + ")") + " AS " + name;
    }

    boolean isInteger() {
        return INTEGERS.contains(type);
    }

    /** False for the likes of an INTERVAL, which is kept as text that neither orders nor equals as it does. */
    boolean comparesAsKept() {
        return sqlType.equals(type.toString()) || !(type == ColumnType.Scalar.VARCHAR || type.isNested());
    }
}
