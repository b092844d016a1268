package dev.forebay.gateway.resp;

import dev.forebay.model.table.Column;
import dev.forebay.model.table.ColumnType;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.value.KeyPrefix;
import dev.forebay.model.value.KeyText;
import dev.forebay.model.value.Values;
import java.util.List;
import java.util.Optional;

/**
 * The keys of one table that match a pattern.
 *
 * @param spelling of the table, with its colon, as the client wrote it
 */
record KeyPattern(TableDefinition table, String spelling, Glob glob) {
    static KeyPattern parse(String pattern, Keyspace keyspace) {
        int colon = Keyspace.endOfTable(pattern);
        String name = pattern.substring(0, Math.max(0, colon));
        if (colon < 0 || (!name.contains("\"") && (name.contains("*") || name.contains("?")))) {
            throw Command.unsupported("A pattern that does not begin with one table, as orders:* does and %s does not,"
                    .formatted(Values.describe(pattern)));
        }
        TableDefinition table = keyspace.table(name);
        String rest = pattern.substring(colon + 1);
        boolean opensArray = KeyText.columnsOf(table).size() > 1 && rest.startsWith("[");
        return new KeyPattern(table, name + ":", new Glob(opensArray ? "\\" + rest : rest));
    }

    /** Asks for rows among which all matches are. */
    KeyPrefix page(Optional<String> after, int rows) {
        List<Column> key = table.lookUpKey();
        String start = glob.start();
        List<Object> values = List.of();
        if (key.size() > 1) {
            int comma = lastComma(start);
            values = comma < 0 ? values : KeyText.parseStart(table, start.substring(0, comma) + "]");
            String next = start.substring(Math.min(start.length(), Math.max(comma, 0) + 1));
            start = next.startsWith("\"") ? next.substring(1).split("[\"\\\\]", 2)[0] : "";
        }
        boolean mayBeNull = table.isView() && key.size() == 1 && "[null]".startsWith(start);
        boolean isText = values.size() < key.size() && key.get(values.size()).type() == ColumnType.Scalar.VARCHAR;
        return new KeyPrefix(
                values,
                isText && !start.isEmpty() && !mayBeNull ? Optional.of(start) : Optional.empty(),
                after.map(last -> KeyText.parse(table, last)),
                rows);
    }

    /** Of the start of a JSON array: where its last whole value ends, or -1. */
    private static int lastComma(String start) {
        int comma = -1;
        boolean quoted = false;
        for (int at = 0; at < start.length(); at += quoted && start.charAt(at) == '\\' ? 2 : 1) {
            quoted ^= start.charAt(at) == '"';
            comma = !quoted && start.charAt(at) == ',' ? at : comma;
        }
        return comma;
    }
}
