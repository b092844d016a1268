package dev.forebay.client;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.forebay.client.wire.GroupActions;
import dev.forebay.model.consumers.GroupCaller;
import dev.forebay.model.consumers.Progress;
import dev.forebay.model.consumers.Roster;
import dev.forebay.model.consumers.ShardOffset;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.service.Start;
import dev.forebay.model.table.Position;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.table.TableName;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import org.slf4j.LoggerFactory;

/** A client's calls for consumer groups. Each is harmless to repeat, and is repeated within the retry limit. */
record GroupCalls(Connection connection, RemotePlans plans, Function<TableName, Optional<TableDefinition>> catalog) {
    @CanIgnoreReturnValue
    <Q, A> List<A> ask(GroupActions.Action<Q, A> action, Q question) {
        JsonNode body = action.write(question);
        return repeat(() -> connection.act(action.name(), body)).stream()
                .map(action::readAnswer)
                .toList();
    }

    /** One attempt, since a member that is not heard leaving is removed when its session ends. */
    void leave(GroupCaller caller) {
        try {
            connection.act(GroupActions.LEAVE.name(), GroupActions.LEAVE.write(caller));
        } catch (ForebayException failure) {
            LoggerFactory.getLogger(GroupCalls.class).debug("Member {} could not leave", caller.member(), failure);
        }
    }

    Progress progress(String group) {
        return ask(GroupActions.PROGRESS, new GroupActions.Named(group)).get(0);
    }

    Optional<Roster> describe(String group) {
        return ask(GroupActions.DESCRIBE, new GroupActions.Named(group)).stream()
                .findFirst();
    }

    Optional<TableDefinition> find(TableName name) {
        return repeat(() -> catalog.apply(name));
    }

    /** This very table, as it is now. */
    TableDefinition latest(TableDefinition table) {
        return find(table.name())
                .filter(found -> found.id().equals(table.id()))
                .orElseThrow(() -> new ForebayException(ErrorCode.NOT_FOUND, "Table " + table.name() + " was dropped"));
    }

    /** The server refuses a position of another table, and one that is past the end or has expired. */
    Position position(TableDefinition table, Start start) {
        checkIsPlace(start);
        return repeat(() -> plans.position(table, start));
    }

    static void checkIsPlace(Start start) {
        if (start == Start.Named.SNAPSHOT) {
            throw new ForebayException(
                    ErrorCode.UNSUPPORTED,
                    "A consumer group cannot start from the snapshot: give earliest, latest, a time or a position");
        }
    }

    static List<ShardOffset> offsetsAt(Position position, Collection<Integer> shards) {
        return shards.stream()
                .map(shard -> new ShardOffset(position.table(), shard, position.offset(shard), ""))
                .toList();
    }

    <T> T repeat(Supplier<T> call) {
        return new Backoff(connection.retryLimit()).repeat(call, ForebayException::isRetriable);
    }
}
