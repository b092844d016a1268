package dev.forebay.cluster.consumers;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.forebay.master.state.Decision;
import dev.forebay.master.state.Decisions;
import dev.forebay.master.state.MasterJson;
import dev.forebay.master.state.MasterState;
import dev.forebay.master.state.Verdict;
import dev.forebay.model.consumers.Generation;
import dev.forebay.model.consumers.GroupCaller;
import dev.forebay.model.consumers.GroupMember;
import dev.forebay.model.consumers.Join;
import dev.forebay.model.consumers.Opaque;
import dev.forebay.model.consumers.Roster;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.service.GroupOffsets;
import dev.forebay.model.table.ColumnType;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.table.TableId;
import dev.forebay.model.table.TableName;
import dev.forebay.model.table.TableSpec;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert;

/** A master's state behind a coordinator and offsets. Every decision and every restart goes through its stored form. */
final class GroupRig implements Decisions {
    static final String GROUP = "billing";
    static final int SESSION_MILLIS = 10_000;
    static final int REBALANCE_MILLIS = 30_000;

    private static final ObjectMapper JSON = MasterJson.newMapper();

    final GroupOffsets offsets = new DecidedOffsets(this, this::now);
    GroupCoordinator members;

    /** Runs before each decision, and may throw. */
    Consumer<Decision> before = decision -> {};

    private MasterState state = new MasterState();
    private Instant now = Instant.parse("2030-01-01T00:00:00Z");

    GroupRig() {
        members = new GroupCoordinator(this, this::now);
    }

    @Override
    public MasterState state() {
        return state;
    }

    @Override
    public MasterState sync() {
        return state;
    }

    @Override
    public long decide(Decision decision) {
        before.accept(decision);
        return new Verdict(state.apply(stored(decision, Decision.class)), state.decided()).numberOf(decision);
    }

    Instant now() {
        return now;
    }

    /** From a checkpoint, with a new coordinator. */
    void restart() {
        MasterState.Image image = stored(state.image(), MasterState.Image.class);
        state = new MasterState();
        state.restore(image);
        members = new GroupCoordinator(this, this::now);
    }

    void pass(Duration time) {
        now = now.plus(time);
        members.advance(time);
    }

    TableId create(String name, int shards) {
        TableDefinition table = new TableSpec(
                        TableName.of(name),
                        List.of(new TableSpec.ColumnSpec("id", ColumnType.Scalar.BIGINT, true)),
                        List.of(),
                        List.of(),
                        Map.of("shards", Integer.toString(shards)))
                .define(state.nextTableId());
        decide(new Decision.BeginCreate(table, 1));
        decide(new Decision.FinishCreate(table.id()));
        return table.id();
    }

    void drop(TableId table) {
        decide(new Decision.BeginDrop(table));
        decide(new Decision.Forget(table));
    }

    /** With no protocols named, it knows "range". Its subscription is its id. */
    static GroupMember member(String id, String instance, String... protocols) {
        return new GroupMember(
                id,
                instance,
                "client",
                "host",
                SESSION_MILLIS,
                REBALANCE_MILLIS,
                0,
                (protocols.length == 0 ? Stream.of("range") : Stream.of(protocols))
                        .map(name -> new GroupMember.Protocol(name, text(id)))
                        .toList());
    }

    static Opaque text(String text) {
        return Opaque.of(text.getBytes(UTF_8));
    }

    static GroupCaller caller(GroupMember member, int generation) {
        return new GroupCaller(GROUP, member.id(), member.instance(), generation);
    }

    @CanIgnoreReturnValue
    Optional<Generation> arrive(GroupMember member) {
        return members.join(new Join(GROUP, "consumer", member, true));
    }

    @CanIgnoreReturnValue
    Optional<Generation> rejoin(GroupMember member) {
        return members.join(new Join(GROUP, "consumer", member, false));
    }

    /** Takes all of these into one stable generation, in which each is assigned "for" and its id. The first leads. */
    @CanIgnoreReturnValue
    int settle(GroupMember... all) {
        Stream.of(all).forEach(this::arrive);
        Stream.of(all).forEach(this::rejoin);
        int generation = roster().generation();
        Map<String, Opaque> shares =
                Stream.of(all).collect(Collectors.toMap(GroupMember::id, member -> text("for " + member.id())));
        Stream.of(all)
                .forEach(member -> assertThat(members.sync(caller(member, generation), shares))
                        .contains(text("for " + member.id())));
        return generation;
    }

    Roster roster() {
        return members.describe(GROUP).orElseThrow();
    }

    List<String> ids() {
        return roster().members().stream().map(GroupMember::id).toList();
    }

    /** The group's committed offsets, by table and shard. */
    List<Long> committed() {
        return offsets.progress(GROUP).committed().stream()
                .map(offset -> offset.next().offset())
                .toList();
    }

    static void assertRefused(ErrorCode code, String words, ThrowableAssert.ThrowingCallable call) {
        ForebayException refusal = catchThrowableOfType(ForebayException.class, call);
        assertThat(refusal).isNotNull().hasMessageContaining(words);
        assertThat(refusal.code()).isEqualTo(code);
    }

    private static <T> T stored(T value, Class<T> type) {
        try {
            return JSON.readValue(JSON.writeValueAsBytes(value), type);
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }
}
