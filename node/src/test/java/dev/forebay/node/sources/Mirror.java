package dev.forebay.node.sources;

import dev.forebay.node.sql.SqlNode;
import java.util.List;

/** One database, and the source of the same name that mirrors it. */
record Mirror(TestDatabase server, SqlNode node, String name) implements AutoCloseable {
    static Mirror of(TestDatabase server, SqlNode node, String name, String script, String moreOptions) {
        server.create(name, script);
        node.run("CREATE SOURCE %s WITH (%s, %s)"
                .formatted(name, server.options(name), moreOptions.isEmpty() ? "'with.shards' = '1'" : moreOptions));
        return new Mirror(server, node, name).synced();
    }

    /** Runs a script in the database, and waits for the mirrors. */
    Mirror after(String script) {
        server.run(name, script);
        return synced();
    }

    Mirror synced() {
        node.run("CALL sync('" + name + "')");
        return this;
    }

    List<String> rows(String table) {
        return node.rows("FROM " + name + "." + table + " ORDER BY ALL");
    }

    /** A table's state and note. */
    String stateOf(String table) {
        return node.rows("SELECT state, note FROM system.source_tables WHERE table_name = '%s.%s'"
                        .formatted(name, table))
                .get(0);
    }

    /** The tables that differ from the database's. */
    List<String> unequal() {
        return node.rows("CALL verify('" + name + "')").stream()
                .filter(row -> !row.contains("|true|"))
                .toList();
    }

    @Override
    public void close() {
        node.run("DROP SOURCE IF EXISTS " + name);
    }
}
