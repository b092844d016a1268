package dev.forebay.client.wire;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.JsonValue;
import com.fasterxml.jackson.annotation.Nulls;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializationFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import dev.forebay.model.consumers.Generation;
import dev.forebay.model.consumers.GroupCaller;
import dev.forebay.model.consumers.Join;
import dev.forebay.model.consumers.Opaque;
import dev.forebay.model.consumers.Progress;
import dev.forebay.model.consumers.Roster;
import dev.forebay.model.consumers.ShardOffset;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.service.ConsumerGroups;
import dev.forebay.model.service.TransactionId;
import dev.forebay.model.table.TableId;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.stream.Stream;

/** The Flight actions of consumer groups. A body or a result is a record as JSON, with every field given. */
public final class GroupActions {
    public static final Action<Join, Generation> JOIN = new Action<>(
            "join-group",
            "Joins a consumer group; gives nothing until all members have",
            Join.class,
            Generation.class,
            (groups, join) -> groups.members().join(join).stream().toList());
    public static final Action<Sync, Share> SYNC = new Action<>(
            "sync-group",
            "Gives a member its assignment, once the leader has made it",
            Sync.class,
            Share.class,
            (groups, sync) -> groups.members().sync(sync.caller(), sync.assignments()).map(Share::new).stream()
                    .toList());
    public static final Action<GroupCaller, Void> HEARTBEAT = command(
            "group-heartbeat",
            "Keeps a member in its group",
            GroupCaller.class,
            (groups, caller) -> groups.members().heartbeat(caller));
    public static final Action<GroupCaller, Void> LEAVE = command(
            "leave-group",
            "Removes a member from its group",
            GroupCaller.class,
            (groups, caller) -> groups.members().leave(caller));
    public static final Action<Commit, Void> COMMIT = command(
            "commit-offsets",
            "Commits a group's offsets",
            Commit.class,
            (groups, commit) -> groups.offsets().commit(commit.caller(), commit.offsets()));
    public static final Action<CommitIn, Void> COMMIT_IN = command(
            "stage-offsets",
            "Adds a group's offsets to a transaction",
            CommitIn.class,
            (groups, commit) -> groups.offsets()
                    .commitIn(TransactionId.parse(commit.transaction()), commit.caller(), commit.offsets()));
    public static final Action<Named, Progress> PROGRESS = new Action<>(
            "group-offsets",
            "The committed offsets of a group",
            Named.class,
            Progress.class,
            (groups, named) -> List.of(groups.offsets().progress(named.group())));
    public static final Action<Named, Roster> DESCRIBE = new Action<>(
            "describe-group",
            "The members of a group, if it exists",
            Named.class,
            Roster.class,
            (groups, named) -> groups.members().describe(named.group()).stream().toList());
    public static final Action<All, Roster> LIST = new Action<>(
            "list-groups",
            "Every consumer group, in brief",
            All.class,
            Roster.class,
            (groups, all) -> groups.members().list(false));
    public static final Action<Named, Void> DELETE = command(
            "delete-group",
            "Removes an empty group and its offsets",
            Named.class,
            (groups, named) -> groups.offsets().deleteGroup(named.group()));
    public static final List<Action<?, ?>> ALL =
            List.of(JOIN, SYNC, HEARTBEAT, LEAVE, COMMIT, COMMIT_IN, PROGRESS, DESCRIBE, LIST, DELETE);

    private static final ObjectMapper MAPPER = JsonMapper.builder()
            .addMixIn(TableId.class, AsNumber.class)
            .defaultSetterInfo(JsonSetter.Value.forContentNulls(Nulls.FAIL))
            .enable(
                    DeserializationFeature.FAIL_ON_MISSING_CREATOR_PROPERTIES,
                    DeserializationFeature.FAIL_ON_NULL_CREATOR_PROPERTIES,
                    DeserializationFeature.FAIL_ON_NULL_FOR_PRIMITIVES)
            .disable(DeserializationFeature.ACCEPT_FLOAT_AS_INT)
            .disable(SerializationFeature.FAIL_ON_EMPTY_BEANS)
            .build();

    public record Sync(GroupCaller caller, Map<String, Opaque> assignments) {}

    public record Share(Opaque assignment) {}

    public record Commit(GroupCaller caller, List<ShardOffset> offsets) {}

    public record CommitIn(String transaction, GroupCaller caller, List<ShardOffset> offsets) {}

    public record Named(String group) {}

    public record All() {}

    private abstract static class AsNumber {
        @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
        @SuppressWarnings("unused") // Only its annotation is read.
        AsNumber(long value) {}

        @JsonValue
        abstract long value();
    }

    /** One action, for both sides. */
    public record Action<Q, A>(
            String name,
            String purpose,
            Class<Q> questions,
            Class<A> answers,
            BiFunction<ConsumerGroups, Q, List<A>> step) {
        public JsonNode write(Q question) {
            return MAPPER.valueToTree(question);
        }

        public A readAnswer(JsonNode json) {
            return read(json, answers);
        }

        public Stream<JsonNode> run(ConsumerGroups groups, JsonNode body) {
            return step.apply(groups, read(body, questions)).stream().map(MAPPER::valueToTree);
        }

        private <T> T read(JsonNode json, Class<T> type) {
            try {
                return MAPPER.treeToValue(json, type);
            } catch (JsonProcessingException malformed) {
                throw new ForebayException(
                        ErrorCode.INVALID_ARGUMENT,
                        "A message of the action '%s' is malformed: %s".formatted(name, malformed.getOriginalMessage()),
                        malformed);
            }
        }
    }

    private GroupActions() {}

    public static Optional<Action<?, ?>> named(String name) {
        return ALL.stream().filter(action -> action.name().equals(name)).findFirst();
    }

    private static <Q> Action<Q, Void> command(
            String name, String purpose, Class<Q> questions, BiConsumer<ConsumerGroups, Q> step) {
        return new Action<>(name, purpose, questions, Void.class, (groups, question) -> {
            step.accept(groups, question);
            return List.of();
        });
    }
}
