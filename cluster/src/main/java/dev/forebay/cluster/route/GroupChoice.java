package dev.forebay.cluster.route;

import dev.forebay.master.state.MasterState;
import dev.forebay.master.topology.Group;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.TableName;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.function.ToDoubleFunction;
import java.util.function.ToIntFunction;
import java.util.stream.Collectors;

/** Chooses the group for one new table, and another each time that it is asked again. */
final class GroupChoice implements ToIntFunction<MasterState> {
    /** Measured load lags, so groups that are about as busy count as equal, and share a burst of new tables. */
    private static final int LOAD_LEVELS = 4;

    private final TableName name;
    private final ToDoubleFunction<Group> load;
    private final Set<Integer> tried = new HashSet<>();

    GroupChoice(TableName name, ToDoubleFunction<Group> load) {
        this.name = name;
        this.load = load;
    }

    /** Only the group that has what is left of a table of this name can clear the name. */
    @Override
    public int applyAsInt(MasterState state) {
        return state.holderOf(name)
                .map(holder -> holder.placement().group())
                .orElseGet(() -> among(state, group -> true));
    }

    int among(MasterState state, IntPredicate allowed) {
        List<Group> open = state.cluster().groups().values().stream()
                .filter(group -> group.takesTables() && group.owner() != null && allowed.test(group.id()))
                .collect(Collectors.toCollection(ArrayList::new));
        if (open.stream().allMatch(group -> tried.contains(group.id()))) {
            tried.clear();
        }
        Collections.shuffle(open);
        Map<Integer, Long> tables = state.allTables().stream()
                .collect(Collectors.groupingBy(table -> table.placement().group(), Collectors.counting()));
        int chosen = open.stream()
                .filter(group -> !tried.contains(group.id()))
                .min(Comparator.comparingInt((Group group) -> (int) (load.applyAsDouble(group) * LOAD_LEVELS))
                        .thenComparing(group -> tables.getOrDefault(group.id(), 0L)))
                .orElseThrow(() -> new ForebayException(
                        ErrorCode.NOT_OWNER, "No group that takes new tables is served, so " + name + " has no place"))
                .id();
        tried.add(chosen);
        return chosen;
    }
}
