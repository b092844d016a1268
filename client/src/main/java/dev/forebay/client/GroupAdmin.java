package dev.forebay.client;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.forebay.client.wire.GroupActions;
import dev.forebay.model.consumers.CommittedOffset;
import dev.forebay.model.consumers.GroupCaller;
import dev.forebay.model.consumers.Roster;
import dev.forebay.model.consumers.ShardOffset;
import dev.forebay.model.service.Start;
import dev.forebay.model.table.Position;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.table.TableId;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Looks after consumer groups, whether their members are Java or Kafka clients. Their lag is in {@code system.consumers}. */
public final class GroupAdmin {
    private final GroupCalls calls;
    private final Function<String, TableDefinition> catalog;

    GroupAdmin(GroupCalls calls, Function<String, TableDefinition> catalog) {
        this.calls = calls;
        this.catalog = catalog;
    }

    /** Sorted. */
    public List<String> names() {
        return calls.ask(GroupActions.LIST, new GroupActions.All()).stream()
                .map(Roster::group)
                .toList();
    }

    public Optional<Roster> describe(String group) {
        return calls.describe(group);
    }

    /** The offset of the next change to read, for each shard in which the group has committed one. */
    public Map<Integer, Long> offsets(String group, String table) {
        TableId id = catalog.apply(table).id();
        return calls.progress(group).committed().stream()
                .map(CommittedOffset::next)
                .filter(next -> next.table().equals(id))
                .collect(Collectors.toUnmodifiableMap(ShardOffset::shard, ShardOffset::offset));
    }

    /** Moves a group in all shards of a table, and gives where to. With members it gives {@code GROUP_IN_USE}. */
    @CanIgnoreReturnValue
    public Position reset(String group, String table, Start to) {
        TableDefinition definition = catalog.apply(table);
        Position position = calls.position(definition, to);
        List<Integer> shards = IntStream.range(0, definition.shards()).boxed().toList();
        calls.ask(
                GroupActions.COMMIT,
                new GroupActions.Commit(GroupCaller.outsider(group), GroupCalls.offsetsAt(position, shards)));
        return position;
    }

    /** Removes a group and its offsets. With members it gives {@code GROUP_IN_USE}. */
    public void delete(String group) {
        calls.ask(GroupActions.DELETE, new GroupActions.Named(group));
    }
}
