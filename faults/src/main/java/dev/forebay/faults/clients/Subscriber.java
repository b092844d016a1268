package dev.forebay.faults.clients;

import static java.util.Objects.requireNonNull;

import dev.forebay.client.Row;
import dev.forebay.faults.history.Action;
import dev.forebay.faults.history.Change;
import dev.forebay.faults.history.Entry;
import dev.forebay.faults.history.Table;
import dev.forebay.model.filter.Selection;
import dev.forebay.model.service.Start;
import dev.forebay.model.service.Subscription;
import dev.forebay.model.table.Position;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/** Follows one table after another for a while. It resumes each where it left off, or reads the last stretch again. */
final class Subscriber {
    static final Selection COLUMNS = Selection.of("k", "v", "_op", "_shard", "_offset");

    private static final Duration STRETCH = Duration.ofSeconds(4);

    private final Map<Table, Position> reached = new EnumMap<>(Table.class);

    void follow(Session session) {
        Table table = session.anyOf(List.of(Table.values()));
        session.recorder().attempt(new Action.Other("subscribe to " + table), () -> {
            Position start = reached.computeIfAbsent(
                    table, first -> Position.origin(session.client().table(table.toString())));
            try (Subscription changes = session.client().subscribe(table.toString(), new Start.At(start), COLUMNS)) {
                Position at = start;
                boolean again = session.random().nextInt(4) == 0;
                for (long began = System.nanoTime(); System.nanoTime() - began < STRETCH.toNanos(); ) {
                    if (changes.poll(Duration.ofMillis(500)) == Subscription.Poll.BATCH) {
                        Action batch =
                                new Action.Follow(table, at.offsets(), changesIn(table, Row.listOf(changes.batch())));
                        session.recorder().read("follow " + table, () -> batch);
                        at = changes.position().orElseThrow();
                        reached.put(table, again ? start : at);
                    }
                }
            }
        });
    }

    /** From rows that have {@link #COLUMNS}. */
    static List<Change> changesIn(Table table, List<Row> rows) {
        List<Change> changes = new ArrayList<>();
        for (Row row : rows) {
            long key = number(row, "k");
            Entry entry = "delete".equals(row.get("_op"))
                    ? Entry.deleteOf(table, key)
                    : new Entry(table, key, number(row, "v"));
            changes.add(new Change(entry, (int) number(row, "_shard"), number(row, "_offset")));
        }
        return changes;
    }

    static long number(Row row, String column) {
        return requireNonNull(row.get(column, Number.class), column).longValue();
    }
}
