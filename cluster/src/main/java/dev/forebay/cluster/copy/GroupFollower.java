package dev.forebay.cluster.copy;

import static java.util.Objects.requireNonNull;

import dev.forebay.cluster.owner.Owner;
import dev.forebay.master.state.MasterState;
import dev.forebay.master.state.Standby;
import dev.forebay.master.state.TableState;
import dev.forebay.master.topology.Group;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.Position;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.table.TableId;
import dev.forebay.model.table.TableName;
import dev.forebay.model.tls.Trust;
import dev.forebay.tableserver.server.TableCopies;
import dev.forebay.tableserver.shard.Waits;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The thread that keeps one group of a standby up with the primary, and carries out its promotion. */
final class GroupFollower implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(GroupFollower.class);
    private static final long SURVEY_EVERY_MILLIS = 1000;

    private final Owner owner;
    private final MasterState state;
    private final Trust trust;
    private final FollowedTables tables;
    private final Thread thread = new Thread(this::run, "forebay-standby");
    private final CountDownLatch closed = new CountDownLatch(1);
    private final Instant started = Instant.now();
    private final Map<TableId, String> copiedVersions = new HashMap<>();
    private final Map<TableId, Instant> completeAt = new ConcurrentHashMap<>();
    private final Map<TableId, String> problems = new ConcurrentHashMap<>();
    private volatile Map<TableId, Messages.Seen> atPrimary = Map.of();
    private volatile String problem = "The primary has not answered yet";
    private @Nullable RemoteNode primary;
    private @Nullable Long copiedNanos;

    private GroupFollower(Owner owner, MasterState state, Trust trust) {
        this.trust = trust;
        this.owner = owner;
        this.state = state;
        tables = new FollowedTables(owner);
    }

    static GroupFollower start(Owner owner, MasterState state, Trust trust) {
        GroupFollower follower = new GroupFollower(owner, state, trust);
        follower.thread.setDaemon(true);
        follower.thread.start();
        return follower;
    }

    static List<Integer> groupsTakingTables(MasterState state) {
        List<Integer> groups = state.cluster().groups().keySet().stream()
                .filter(state.cluster()::takesTables)
                .toList();
        return groups.isEmpty() ? List.of(Group.FIRST) : groups;
    }

    List<StandbyStatus.Lag> lags() {
        Map<TableId, Messages.Seen> seen = atPrimary;
        Map<TableId, TableName> names = new HashMap<>();
        seen.values().forEach(table -> names.put(table.id(), table.name()));
        state.tablesIn(owner.group()).stream()
                .filter(TableState::isLive)
                .forEach(table ->
                        names.put(table.definition().id(), table.definition().name()));
        List<StandbyStatus.Lag> lags = new ArrayList<>();
        names.forEach((id, name) -> lags.add(lagOf(id, name, Optional.ofNullable(seen.get(id)))));
        if (lags.isEmpty() && !problem.isEmpty()) {
            lags.add(new StandbyStatus.Lag("", "", 0, 0, problem));
        }
        return lags;
    }

    @Override
    public void close() {
        closed.countDown();
        Waits.untilEnded(thread);
    }

    private StandbyStatus.Lag lagOf(TableId id, TableName name, Optional<Messages.Seen> seen) {
        TableCopies copies = owner.tables().copies();
        Optional<Position> end = copies.endIfServed(id);
        long rows = seen.map(
                        table -> table.end().total() - end.map(Position::total).orElse(0L))
                .orElse(0L);
        Instant complete = Optional.ofNullable(completeAt.get(id))
                .or(() -> copies.lastChange(id))
                .orElse(started);
        String own = problems.getOrDefault(id, copies.standby().isWhole(id) ? "" : "It is being copied");
        return new StandbyStatus.Lag(
                name.toString(),
                end.map(Position::toString).orElse(""),
                Math.max(0, rows),
                Math.max(0, Duration.between(complete, Instant.now()).toMillis()) / 1000.0,
                problem.isEmpty() ? own : problem);
    }

    private void run() {
        try {
            do {
                state.standby().ifPresent(this::roundQuietly);
            } while (!closed.await(pauseMillis(), TimeUnit.MILLISECONDS));
        } catch (InterruptedException interrupt) {
            Thread.currentThread().interrupt();
        }
    }

    private long pauseMillis() {
        return Math.min(
                SURVEY_EVERY_MILLIS,
                state.standby().map(standby -> standby.primary().everyMillis()).orElse(SURVEY_EVERY_MILLIS));
    }

    private void roundQuietly(Standby standby) {
        try {
            round(standby);
        } catch (RuntimeException | Error failure) {
            String message = String.valueOf(ForebayException.from(failure).getMessage());
            if (!message.equals(problem) && !isCancelled()) {
                LOG.warn(
                        "This standby is not catching up, and keeps trying. If this goes on, see to the cause: {}",
                        message);
            }
            problem = message;
        }
    }

    private void round(Standby standby) {
        List<TableDefinition> settled = new ArrayList<>();
        for (TableState table : owner.following().tables()) {
            attempt(table.definition().id(), () -> {
                tables.settle(table.definition());
                settled.add(state.table(table.definition().id()).orElseThrow().definition());
            });
        }
        if (standby.promoting()) {
            problem = "";
            settled.forEach(table -> attempt(table.id(), () -> tables.promote(table)));
            return;
        }
        Instant asked = Instant.now();
        Messages.Survey survey = survey(standby.primary());
        Set<TableId> existing = survey.tables().stream().map(Messages.Seen::id).collect(Collectors.toSet());
        settled.stream()
                .filter(table -> !existing.contains(table.id()))
                .forEach(table -> attempt(table.id(), () -> tables.drop(table)));
        if (standby.primary().tables().isEmpty() && groupsTakingTables(state).get(0) == owner.group()) {
            owner.following().keepDatabases(survey.databases());
        }
        Set<TableId> ready = settled.stream().map(TableDefinition::id).collect(Collectors.toSet());
        List<TableId> changed = new ArrayList<>();
        atPrimary.forEach((id, table) -> {
            if (owner.tables()
                    .copies()
                    .endIfServed(id)
                    .filter(table.end()::equals)
                    .isPresent()) {
                completeAt.put(id, asked);
            }
            if (table.version().equals(copiedVersions.get(id)) && ready.contains(id)) {
                problems.remove(id);
            } else if (ready.contains(id) || state.table(id).isEmpty()) {
                changed.add(id);
            }
        });
        long pauseNanos = TimeUnit.MILLISECONDS.toNanos(standby.primary().everyMillis());
        if (!changed.isEmpty() && (copiedNanos == null || System.nanoTime() - copiedNanos >= pauseNanos)) {
            copy(changed, standby.primary());
            copiedNanos = System.nanoTime();
        }
        problem = "";
    }

    private Messages.Survey survey(Standby.Primary chosen) {
        Messages.Survey survey = remote(chosen).survey();
        // A new cluster at the primary's address would otherwise have all of the standby's tables dropped.
        if (!survey.isOf(chosen, state.nextTableId())) {
            throw new ForebayException(
                    ErrorCode.CONFLICT,
                    "The cluster at " + chosen.urls() + " is not the one that this standby has been following");
        }
        List<Integer> groups = groupsTakingTables(state);
        atPrimary = survey.choose(List.of()).stream()
                .filter(table -> chosen.includes(table.name()))
                .filter(table -> owner.group()
                        == state.table(table.id())
                                .map(known -> known.placement().group())
                                .orElseGet(() ->
                                        groups.get(Math.floorMod(table.id().value(), groups.size()))))
                .collect(Collectors.toMap(Messages.Seen::id, table -> table));
        Stream.of(copiedVersions, completeAt).forEach(known -> known.keySet().retainAll(atPrimary.keySet()));
        return survey;
    }

    private void copy(List<TableId> changed, Standby.Primary chosen) {
        Instant asked = Instant.now();
        try (RemoteNode.Copy copy = remote(chosen).open(changed)) {
            problem = "";
            for (TableCopy table : copy.tables()) {
                TableId id = table.definition().id();
                attempt(id, () -> {
                    tables.take(table, state.table(id), copy.sourceOf(id));
                    copiedVersions.put(id, requireNonNull(atPrimary.get(id)).version());
                    completeAt.put(id, asked);
                    problems.remove(id);
                });
            }
        }
    }

    /** One table's failure holds up no other. */
    private void attempt(TableId table, Runnable step) {
        try {
            if (closed.getCount() > 0) {
                step.run();
            }
        } catch (ForebayException failure) {
            String message = String.valueOf(failure.getMessage());
            if (problems.put(table, message) == null && !isCancelled()) {
                LOG.warn(
                        "Table number {} of this standby is not catching up, and will be tried again. If this goes on, see to the cause: {}",
                        table,
                        message);
            }
        }
    }

    private RemoteNode remote(Standby.Primary chosen) {
        if (primary == null || !primary.reaches(chosen)) {
            primary = RemoteNode.of(chosen, trust, this::isCancelled);
        }
        return primary;
    }

    private boolean isCancelled() {
        return closed.getCount() == 0 || state.standby().map(Standby::promoting).orElse(true);
    }
}
