package dev.forebay.node;

import static dev.forebay.node.SimulatedNode.row;
import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.model.filter.Selection;
import dev.forebay.model.service.Start;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.table.TableName;
import dev.forebay.node.SimulatedNode.Change;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.Predicate;

/** What a table of (id, part, ts, v) must hold when rows can also be forgotten. It uses none of the product's code. */
final class EditedModel {
    static final List<String> PARTS = List.of("a", "b/c", "d");
    static final String COLUMNS = "id, part, ts, v";
    private static final int IDS = 30;

    final TableModel.Kind kind;
    final String name;

    /** Of a keyed table, each key's winner, be it a delete. Of an append table, its rows. */
    private List<Change> held = new ArrayList<>();

    EditedModel(SimulatedNode node, TableModel.Kind kind) {
        this.kind = kind;
        name = kind.name();
        node.create(name, "(id INT, part VARCHAR, ts BIGINT, v VARCHAR" + kind.definition);
    }

    boolean isKeyed() {
        return kind != TableModel.Kind.APPEND;
    }

    boolean isPartitioned() {
        return kind.definition.contains("PARTITIONED");
    }

    TableDefinition table(SimulatedNode node) {
        return node.node().catalog().table(TableName.of(name));
    }

    /** Few of the keys at a time, so that files cover different ranges. */
    List<Change> randomChanges(Random random, boolean withDeletes) {
        List<Change> changes = new ArrayList<>();
        int least = random.nextInt(IDS - 5);
        int parts = 1 + random.nextInt(PARTS.size());
        for (int count = 1 + random.nextInt(random.nextInt(6) == 0 ? 80 : 8); count > 0; count--) {
            int id = least + random.nextInt(6);
            String part = PARTS.get(PARTS.size() - 1 - random.nextInt(parts));
            Long ts = (long) random.nextInt(6);
            int dice = isKeyed() && withDeletes ? random.nextInt(10) : 9;
            changes.add(
                    dice < 3
                            ? Change.delete(id, part, dice == 0 ? null : ts, null)
                            : Change.upsert(id, part, ts, "v" + random.nextInt(isKeyed() ? 1_000_000 : 3)));
        }
        return changes;
    }

    List<Change> state() {
        return List.copyOf(held);
    }

    void reset(List<Change> state) {
        held = new ArrayList<>(state);
    }

    void apply(List<Change> changes) {
        for (Change change : changes) {
            Change current = winnerOf(held, change);
            if (!isOrdered() || change.values().get(2) != null) {
                fold(held, change);
            } else if (current != null && !current.deleted()) {
                fold(
                        held,
                        Change.delete(
                                change.values().get(0),
                                change.values().get(1),
                                current.values().get(2),
                                null));
            }
        }
    }

    void forget(Predicate<List<Object>> rows) {
        held.removeIf(change -> rows.test(change.values()));
    }

    List<List<Object>> rows() {
        return liveRows(held);
    }

    void check(SimulatedNode node, Random random) {
        assertThat(node.sql("SELECT %s FROM %s".formatted(COLUMNS, name)))
                .as("the snapshot of %s", name)
                .containsExactlyInAnyOrderElementsOf(rows());
        assertThat(liveRows(foldOfChanges(node)))
                .as("the fold of %s", name)
                .containsExactlyInAnyOrderElementsOf(rows());
        int id = random.nextInt(IDS);
        String part = PARTS.get(random.nextInt(PARTS.size()));
        List<List<Object>> ofKey = rows().stream()
                .filter(values -> values.subList(0, 2).equals(row(id, part)))
                .toList();
        assertThat(node.sql("SELECT %s FROM %s WHERE id = %d AND part = '%s'".formatted(COLUMNS, name, id, part)))
                .containsExactlyInAnyOrderElementsOf(ofKey);
        if (isKeyed()) {
            assertThat(node.get(table(node), id, part).stream().map(values -> values.subList(0, 4)))
                    .containsExactlyElementsOf(ofKey);
        }
    }

    private List<Change> foldOfChanges(SimulatedNode node) {
        TableDefinition table = table(node);
        long[] nextOffsets = new long[table.shards()];
        List<Change> folded = new ArrayList<>();
        Selection selection = Selection.of("id", "part", "ts", "v", "_shard", "_offset", "_op");
        for (List<Object> change : node.changes(table, Start.Named.EARLIEST, selection)) {
            assertThat(change.get(5)).as("the offset of %s", change).isEqualTo(nextOffsets[(Integer) change.get(4)]++);
            fold(folded, new Change(change.subList(0, 4), change.get(6).equals("delete")));
        }
        return folded;
    }

    private void fold(List<Change> into, Change change) {
        if (!isKeyed()) {
            assertThat(change.deleted() ? into.remove(new Change(change.values(), false)) : into.add(change))
                    .as("a delete follows the insert of %s", change)
                    .isTrue();
            return;
        }
        Change current = winnerOf(into, change);
        Long ts = (Long) change.values().get(2);
        if (!isOrdered()
                || ts == null
                || current == null
                || ts >= (Long) current.values().get(2)) {
            into.remove(current);
            if (!isOrdered() || ts != null) {
                into.add(change);
            }
        }
    }

    private boolean isOrdered() {
        return kind.definition.contains("ordering");
    }

    private static Change winnerOf(List<Change> changes, Change other) {
        return changes.stream()
                .filter(change ->
                        change.values().subList(0, 2).equals(other.values().subList(0, 2)))
                .findFirst()
                .orElse(null);
    }

    private static List<List<Object>> liveRows(List<Change> changes) {
        return changes.stream()
                .filter(change -> !change.deleted())
                .map(Change::values)
                .toList();
    }
}
