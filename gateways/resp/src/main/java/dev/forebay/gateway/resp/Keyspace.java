package dev.forebay.gateway.resp;

import dev.forebay.model.service.Catalog;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.table.TableName;
import dev.forebay.model.value.KeyText;
import dev.forebay.model.value.Values;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Reads keys of the form {@code TABLE:KEY}. It asks the catalog once for all the commands that arrived together. */
final class Keyspace {
    private final Catalog catalog;
    private final Map<String, TableDefinition> tables = new HashMap<>();

    Keyspace(Catalog catalog) {
        this.catalog = catalog;
    }

    /** Commands that arrive after this see every change to the catalog that came before them. */
    void forget() {
        tables.clear();
    }

    List<RowKey> keysOf(Verb verb, Command command) {
        if (!verb.takesManyKeys()) {
            return List.of(parse(command.text(1)));
        }
        return command.textsFrom(1).stream().map(this::parse).toList();
    }

    TableDefinition table(String spelling) {
        TableDefinition table = tables.get(spelling);
        if (table == null) {
            table = catalog.table(TableName.parse(spelling));
            tables.put(spelling, table);
        }
        return table;
    }

    /** The place of the first colon outside double quotes, or -1. So a key may hold colons as they are. */
    static int endOfTable(String key) {
        boolean quoted = false;
        for (int at = 0; at < key.length(); at++) {
            char next = key.charAt(at);
            if (next == ':' && !quoted) {
                return at;
            }
            if (quoted && key.startsWith("\"\"", at)) {
                at++;
            } else if (next == '"' && (quoted || at == 0 || key.charAt(at - 1) == '.')) {
                quoted = !quoted;
            }
        }
        return -1;
    }

    private RowKey parse(String key) {
        int colon = endOfTable(key);
        if (colon < 0) {
            throw Command.invalid(Values.describe(key) + " names no table: write TABLE:KEY, such as orders:7");
        }
        TableDefinition table = table(key.substring(0, colon));
        return new RowKey(table, KeyText.parse(table, key.substring(colon + 1)));
    }
}
