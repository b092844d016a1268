package dev.forebay.sql.duckdb;

import dev.forebay.model.table.ColumnType;
import dev.forebay.model.table.Names;
import dev.forebay.model.value.TypedValue;
import dev.forebay.model.value.Values;
import dev.forebay.sql.syntax.Placeholders;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/**
 * A statement's parameters as DuckDB variables. Their values reach DuckDB only by being bound, never as SQL. Unlike its
 * own parameters, variables are constants to its optimizer, so a filter on one prunes.
 */
public final class Variables {
    private final List<String> texts = new ArrayList<>();

    private Variables() {}

    /** Makes the placeholders of a query read the variables. */
    public static String inPlaceOfParameters(String sql) {
        return Placeholders.replace(sql, number -> "getvariable('" + Placeholders.spell(number) + "')");
    }

    static void set(List<TypedValue> parameters, Session session) {
        for (int i = 0; i < parameters.size(); i++) {
            Variables bound = new Variables();
            String value =
                    bound.expression(parameters.get(i).type(), parameters.get(i).value());
            session.execute("SET VARIABLE " + Names.quote(Placeholders.spell(i + 1)) + " = " + value, bound.texts);
        }
    }

    private String expression(ColumnType type, @Nullable Object value) {
        if (value == null) {
            return Literals.cast("NULL", type);
        }
        if (type.isNested()) {
            return Literals.cast(nested(type, value), type);
        }
        texts.add(Values.toText(value));
        return type == ColumnType.Scalar.BLOB
                ? "from_base64(CAST(? AS VARCHAR))"
                : Literals.cast("CAST(? AS VARCHAR)", type);
    }

    private String nested(ColumnType type, Object value) {
        if (type instanceof ColumnType.ListOf list) {
            return list(list.element(), (List<?>) value);
        }
        Map<?, ?> entries = (Map<?, ?>) value;
        if (type instanceof ColumnType.MapOf map) {
            return "map(" + list(map.key(), entries.keySet()) + ", " + list(map.value(), entries.values()) + ")";
        }
        StringJoiner members = new StringJoiner(", ", "{", "}");
        for (ColumnType.Member member : ((ColumnType.StructOf) type).members()) {
            members.add(Names.quote(member.name()) + ": " + expression(member.type(), entries.get(member.name())));
        }
        return members.toString();
    }

    private String list(ColumnType element, Collection<?> values) {
        StringJoiner list = new StringJoiner(", ", "[", "]");
        values.forEach(value -> list.add(expression(element, value)));
        return list.toString();
    }
}
