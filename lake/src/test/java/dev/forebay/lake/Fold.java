package dev.forebay.lake;

import dev.forebay.model.merge.MergeRule;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.value.Values;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** What a table must hold after some changes, by the Java form of the merge rule. */
public final class Fold {
    private final List<Change> appended = new ArrayList<>();
    private final Map<List<Object>, Change> winners = new HashMap<>();
    private TableDefinition table;

    public Fold(TableDefinition table) {
        this.table = table;
    }

    /** Gives the changes back. */
    public List<Change> apply(List<Change> changes) {
        for (Change change : changes) {
            if (table.isKeyed()) {
                winners.merge(change.valuesOf(table, table.primaryKey()), change, this::winner);
            } else {
                appended.add(change);
            }
        }
        return changes;
    }

    /** Maps all that it holds to the next definition. */
    public void alter(TableDefinition next) {
        TableDefinition before = table;
        List<Change> held = changes();
        appended.clear();
        winners.clear();
        table = next;
        apply(held.stream()
                .map(change -> new Change(
                        next.columns().stream()
                                .map(column -> before.findColumn(column.id())
                                        .map(old -> change.values().get(before.indexOf(old)))
                                        .map(value -> Values.coerce(column.type(), value))
                                        .orElse(null))
                                .toList(),
                        change.deleted()))
                .toList());
    }

    /** The rows of an append table, or the winner of each key. */
    public List<Change> changes() {
        return List.copyOf(table.isKeyed() ? winners.values() : appended);
    }

    public List<List<Object>> rows() {
        return rowsOf(changes());
    }

    public static List<List<Object>> rowsOf(List<Change> changes) {
        return changes.stream()
                .filter(change -> !change.deleted())
                .map(Change::values)
                .toList();
    }

    private Change winner(Change earlier, Change later) {
        int comparison = table.orderingColumn()
                .map(table::indexOf)
                .map(at ->
                        Values.compare(later.values().get(at), earlier.values().get(at)))
                .orElse(0);
        return MergeRule.laterWins(comparison) ? later : earlier;
    }
}
