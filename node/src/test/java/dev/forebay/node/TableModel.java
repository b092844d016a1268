package dev.forebay.node;

import static dev.forebay.node.SimulatedNode.row;
import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.model.filter.Selection;
import dev.forebay.model.service.Start;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.node.SimulatedNode.Change;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;

/** What a table of (id, part, ts, v) must hold, worked out on plain lists without any of the product's code. */
final class TableModel {
    private static final List<String> PARTS = List.of("a", "b/c", "");
    private static final int IDS = 12;

    final TableDefinition table;
    private final boolean ordered;
    private final List<Change> history = new ArrayList<>();

    /** The kinds of table. */
    enum Kind {
        ORDERED(
                ", PRIMARY KEY (id, part)) PARTITIONED BY (part) WITH ('ordering' = 'ts', 'shards' = '2', 'buckets' = '4')"),
        ORDERED_IN_ONE_FILE_GROUP(", PRIMARY KEY (id, part)) WITH ('ordering' = 'ts', 'shards' = '1')"),
        UNORDERED(", PRIMARY KEY (id, part)) WITH ('shards' = '3')"),
        APPEND(") PARTITIONED BY (part) WITH ('shards' = '2')");

        final String definition;

        Kind(String definition) {
            this.definition = definition;
        }
    }

    TableModel(SimulatedNode node, Kind kind) {
        table = node.create(kind.name(), "(id INT, part VARCHAR, ts BIGINT, v VARCHAR" + kind.definition);
        ordered = table.orderingColumn().isPresent();
    }

    /** Few keys and few ordering values, so that ties, late rows and deletes keep meeting. */
    List<Change> randomChanges(Random random) {
        List<Change> changes = new ArrayList<>();
        for (int count = 1 + random.nextInt(random.nextInt(8) == 0 ? 80 : 8); count > 0; count--) {
            int id = random.nextInt(IDS);
            String part = PARTS.get(random.nextInt(PARTS.size()));
            Long ts = (long) random.nextInt(6) + history.size() / 100 - 2;
            int dice = table.isKeyed() ? random.nextInt(10) : 9;
            changes.add(
                    dice < 3
                            ? Change.delete(id, part, dice == 0 ? null : ts, null)
                            : Change.upsert(id, part, ts, dice == 3 ? null : "v" + random.nextInt()));
        }
        return changes;
    }

    /** The changes as they must be logged: a delete with no ordering value takes its row's, or is left out. */
    List<Change> resolved(List<Change> changes) {
        List<Change> all = new ArrayList<>(history);
        for (Change change : changes) {
            if (!ordered || change.values().get(2) != null) {
                all.add(change);
                continue;
            }
            Change current = winners(all).get(keyOf(change));
            if (current != null && !current.deleted()) {
                all.add(Change.delete(
                        change.values().get(0),
                        change.values().get(1),
                        current.values().get(2),
                        null));
            }
        }
        return List.copyOf(all.subList(history.size(), all.size()));
    }

    void apply(List<Change> changes) {
        history.addAll(resolved(changes));
    }

    int changeCount() {
        return history.size();
    }

    List<List<Object>> snapshot() {
        return fold(history);
    }

    /** The snapshot, the fold of the incremental view, filtered reads and reads by key all equal the model. */
    void check(SimulatedNode node, Random random) {
        String name = table.name().toString();
        List<List<Object>> expected = snapshot();
        assertThat(node.sql("SELECT * FROM " + name))
                .as("the snapshot of %s", name)
                .containsExactlyInAnyOrderElementsOf(expected);
        checkChanges(node, expected);
        int id = random.nextInt(IDS);
        String part = PARTS.get(random.nextInt(PARTS.size()));
        List<List<Object>> ofKey = expected.stream()
                .filter(values -> values.subList(0, 2).equals(row(id, part)))
                .toList();
        assertThat(node.sql("SELECT * FROM %s WHERE id = %d AND part = '%s'".formatted(name, id, part)))
                .containsExactlyInAnyOrderElementsOf(ofKey);
        assertThat(node.sql("SELECT id FROM " + name + " WHERE ts = 1"))
                .containsExactlyInAnyOrderElementsOf(expected.stream()
                        .filter(values -> values.get(2).equals(1L))
                        .map(values -> row(values.get(0)))
                        .toList());
        if (table.isKeyed()) {
            assertThat(node.get(table, id, part)).isEqualTo(ofKey);
        }
    }

    private void checkChanges(SimulatedNode node, List<List<Object>> expected) {
        List<Change> changes = new ArrayList<>();
        long[] nextOffsets = new long[table.shards()];
        for (List<Object> change : node.changes(table, Start.Named.EARLIEST, Selection.ALL)) {
            assertThat(change.get(5)).as("the offset of %s", change).isEqualTo(nextOffsets[(Integer) change.get(4)]++);
            changes.add(new Change(change.subList(0, 4), change.get(6).equals("delete")));
        }
        assertThat(tally(changes)).as("the changes of %s", table.name()).isEqualTo(tally(history));
        assertThat(fold(changes)).as("the fold of %s", table.name()).containsExactlyInAnyOrderElementsOf(expected);
    }

    private static Map<Change, Long> tally(List<Change> changes) {
        return changes.stream().collect(Collectors.groupingBy(change -> change, Collectors.counting()));
    }

    private List<List<Object>> fold(List<Change> changes) {
        return (table.isKeyed() ? winners(changes).values() : changes)
                .stream()
                        .filter(change -> !change.deleted())
                        .map(Change::values)
                        .toList();
    }

    private Map<List<Object>, Change> winners(List<Change> changes) {
        Map<List<Object>, Change> winners = new HashMap<>();
        for (Change change : changes) {
            winners.merge(
                    keyOf(change),
                    change,
                    (earlier, later) -> ordered
                                    && (Long) later.values().get(2)
                                            < (Long) earlier.values().get(2)
                            ? earlier
                            : later);
        }
        return winners;
    }

    private static List<Object> keyOf(Change change) {
        return change.values().subList(0, 2);
    }
}
