package dev.forebay.faults.clients;

import com.fasterxml.jackson.databind.JsonNode;
import dev.forebay.faults.history.Action;
import dev.forebay.faults.history.Entry;
import dev.forebay.faults.history.Table;
import dev.forebay.faults.processes.HttpApi;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The clients that read the snapshot view. Each call is one round of one of them. */
final class Reads {
    private static final int RECENT_WRITES = 300;

    private Reads() {}

    static void byKey(Session session) {
        long key = session.entries().hotKey(session.random());
        Table table = Table.REGISTERS;
        session.recorder().read("get " + key, () -> {
            Optional<Long> value = session.random().nextBoolean()
                    ? session.http()
                            .row(table.toString(), key)
                            .map(row -> row.required("v").asLong())
                    : session.client().get(table.toString(), key).map(row -> row.get("v", Long.class));
            return new Action.Read(
                    table,
                    key,
                    key,
                    value.map(found -> new Entry(table, key, found)).stream().toList());
        });
    }

    static void byQuery(Session session) {
        Table table = session.anyOf(List.of(Table.values()));
        boolean hot = table == Table.REGISTERS && session.random().nextBoolean();
        long first = hot ? 0 : session.entries().recentKey(RECENT_WRITES);
        long last = hot ? session.entries().lastHotKey() : session.entries().recentKey(-RECENT_WRITES);
        session.recorder().read("query " + table, () -> range(session.http(), table, first, last));
    }

    static void ofLedger(Session session) {
        String query = "SELECT (SELECT coalesce(sum(v), 0) FROM %s) - (SELECT coalesce(sum(v), 0) FROM %s)"
                .formatted(Table.CREDITS, Table.DEBITS);
        session.recorder()
                .read(
                        "balance",
                        () -> new Action.Balance(session.patientHttp()
                                .sql(query)
                                .required(0)
                                .required(0)
                                .asLong()));
    }

    static Action.Read range(HttpApi http, Table table, long first, long last) {
        List<Entry> rows = new ArrayList<>();
        for (JsonNode row : http.sql("SELECT k, v FROM %s WHERE k >= %d AND k <= %d".formatted(table, first, last))) {
            rows.add(new Entry(table, row.required(0).asLong(), row.required(1).asLong()));
        }
        return new Action.Read(table, first, last, rows);
    }
}
