package dev.forebay.cluster.members;

import dev.forebay.cluster.balance.SmoothedLoads;
import dev.forebay.cluster.balance.TableBalance;
import dev.forebay.cluster.balance.TableBalance.Care;
import dev.forebay.cluster.balance.TableBalance.Move;
import dev.forebay.cluster.peer.Peers;
import dev.forebay.master.state.MasterLog;
import dev.forebay.master.state.MasterState;
import dev.forebay.master.state.TableState;
import dev.forebay.master.topology.ClusterMap;
import dev.forebay.master.topology.Group;
import dev.forebay.master.topology.Member;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.service.ClusterService.Moved;
import dev.forebay.model.service.ClusterStatus.Load;
import dev.forebay.model.service.NodeAddress;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.table.TableId;
import dev.forebay.model.table.TableName;
import java.time.Duration;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Moves tables for one term of a leading master, one at a time: out of closed groups, by load, and when asked. */
final class TableMover {
    private static final Logger LOG = LoggerFactory.getLogger(TableMover.class);
    private static final Duration FIRST_BALANCE_AFTER = Duration.ofMinutes(1);
    private static final Duration BALANCE_EVERY = Duration.ofSeconds(10);
    private static final Duration REST_AFTER_MOVE = Duration.ofMinutes(10);
    private static final Duration WEIGH_EVERY = Duration.ofSeconds(2);
    private static final Duration LONGEST_MOVE = Duration.ofMinutes(2);
    private static final Duration LONGEST_WAIT_FOR_OWNERS = Duration.ofSeconds(20);
    private static final Duration RETRY_EVERY = Duration.ofMillis(200);

    private final MasterLog log;
    private final MasterState state;
    private final Supplier<Survey> surveys;
    private final Peers peers;
    private final Errands errands;
    private final SmoothedLoads loads = new SmoothedLoads();
    private final Map<TableId, Long> triedNanos = new ConcurrentHashMap<>();
    private final Lock moving = new ReentrantLock(true);
    private final AtomicLong moves = new AtomicLong();
    private volatile long nextBalanceNanos = System.nanoTime() + FIRST_BALANCE_AFTER.toNanos();
    private volatile long nextWeighingNanos = System.nanoTime();
    private volatile Map<Integer, Double> weights = Map.of();

    TableMover(MasterLog log, Supplier<Survey> surveys, Peers peers, Errands errands) {
        this.log = log;
        this.state = log.state();
        this.surveys = surveys;
        this.peers = peers;
        this.errands = errands;
    }

    private Map<Integer, Long> tableCounts() {
        return state.allTables().stream()
                .collect(Collectors.groupingBy(table -> table.placement().group(), Collectors.counting()));
    }

    void measured(List<MemberCalls.Sample> samples) {
        for (MemberCalls.Sample sample : samples) {
            for (TableState table : state.tablesIn(sample.group())) {
                TableId id = table.definition().id();
                loads.add(id, sample.loads().getOrDefault(id, Load.NONE), sample.seconds());
            }
        }
    }

    Load loadOf(TableId table) {
        return loads.of(table);
    }

    long moves() {
        return moves.get();
    }

    /** Of the groups that can be given a table now. */
    Map<Integer, Double> weights(Survey survey) {
        if (System.nanoTime() - nextWeighingNanos >= 0) {
            nextWeighingNanos = System.nanoTime() + WEIGH_EVERY.toNanos();
            weights = balance(Care.UNASKED).weightsOf(survey.map().groups().keySet());
        }
        Map<Integer, Double> known = weights;
        return survey.open().stream()
                .collect(Collectors.toMap(group -> group, group -> known.getOrDefault(group, 0.0)));
    }

    /** A standby's tables cannot move. */
    boolean hasWork(ClusterMap map) {
        return state.standby().isEmpty()
                && (System.nanoTime() - nextBalanceNanos >= 0
                        || map.groups().values().stream().anyMatch(group -> !group.takesTables()));
    }

    /** Empties the closed groups, and then makes one move by load if that is due. */
    void work() {
        for (Optional<Move> move = nextEviction(); move.isPresent() && errands.isOpen(); move = nextEviction()) {
            carryOut(move.get().table(), move.get().to());
        }
        if (System.nanoTime() - nextBalanceNanos >= 0) {
            nextBalanceNanos = System.nanoTime() + BALANCE_EVERY.toNanos();
            loads.keepOnly(table -> state.table(table).isPresent());
            triedNanos.values().removeIf(nanos -> System.nanoTime() - nanos > REST_AFTER_MOVE.toNanos());
            balance(Care.UNASKED)
                    .next(atHome(), table -> !triedNanos.containsKey(table))
                    .ifPresent(move -> carryOut(move.table(), move.to()));
        }
    }

    /** Each table moves once at most. No move begins after the time that one may take. */
    List<Moved> rebalance() {
        long deadlineNanos = System.nanoTime() + LONGEST_MOVE.toNanos();
        Map<TableId, Moved> moved = new LinkedHashMap<>();
        while (deadlineNanos - System.nanoTime() > 0) {
            Optional<Move> move = balance(Care.ASKED).next(atHome(), table -> !moved.containsKey(table));
            if (move.isEmpty()) {
                break;
            }
            moved.put(
                    move.get().table(), carryOut(move.get().table(), move.get().to()));
        }
        return List.copyOf(moved.values());
    }

    Moved move(TableName name, NodeAddress node) {
        TableDefinition table = state.find(name)
                .orElseThrow(
                        () -> new ForebayException(ErrorCode.NOT_FOUND, "Table %s does not exist".formatted(name)));
        Member member = Admission.memberAt(state.cluster(), node);
        Group group = state.cluster()
                .groupAtHome(member.id())
                .filter(found -> found.takesTables() && member.takesReplicas())
                .orElseThrow(() -> new ForebayException(
                        ErrorCode.INVALID_ARGUMENT,
                        "%s takes no tables: it is drained, or is not a table server with a group".formatted(node)));
        return carryOut(table.id(), group.id());
    }

    /** A table that has failed to move goes last, so that it holds up no other. */
    private Optional<Move> nextEviction() {
        Survey survey = surveys.get();
        Set<Integer> open = survey.open();
        long now = System.nanoTime();
        return state.allTables().stream()
                .filter(table -> table.isLive()
                        && survey.map()
                                .group(table.placement().group())
                                .filter(group -> !group.takesTables())
                                .flatMap(survey::served)
                                .isPresent())
                .min(Comparator.comparingLong(
                        table -> triedNanos.getOrDefault(table.definition().id(), now - Long.MAX_VALUE / 2) - now))
                .flatMap(table -> TableBalance.roomiest(
                                open, balance(Care.UNASKED).weightsOf(open), tableCounts())
                        .map(to -> new Move(
                                table.definition().id(), table.placement().group(), to)));
    }

    /** A group that is away from its home loads another node for now, so its weight says little. */
    private Set<Integer> atHome() {
        Survey survey = surveys.get();
        return survey.open().stream()
                .filter(id -> survey.map()
                        .group(id)
                        .filter(group -> group.home().equals(group.owner()))
                        .isPresent())
                .collect(Collectors.toSet());
    }

    private TableBalance balance(Care care) {
        return new TableBalance(
                state.allTables().stream()
                        .filter(TableState::isLive)
                        .map(table -> new TableBalance.Placed(
                                table.definition().id(),
                                table.placement().group(),
                                loads.of(table.definition().id())))
                        .toList(),
                care);
    }

    private Moved carryOut(TableId id, int to) {
        moving.lock();
        try {
            TableState before = live(id);
            Moved moved = new Moved(
                    before.definition().name().toString(),
                    homeOf(before.placement().group()),
                    homeOf(to));
            triedNanos.put(id, System.nanoTime());
            if (before.placement().group() != to) {
                askUntilMoved(id, to);
                moves.incrementAndGet();
                LOG.info("Moved table {} from {} to {}", moved.table(), moved.from(), moved.to());
            }
            return moved;
        } finally {
            moving.unlock();
        }
    }

    /** The state, not the owner's answer, says whether the table has moved. */
    private void askUntilMoved(TableId id, int to) {
        long deadlineNanos = System.nanoTime() + LONGEST_WAIT_FOR_OWNERS.toNanos();
        for (int from = live(id).placement().group();
                from != to;
                from = live(id).placement().group()) {
            NodeAddress owner = log.sync()
                    .cluster()
                    .ownerOf(from)
                    .orElseThrow(() -> new ForebayException(ErrorCode.UNAVAILABLE, "The table's group has no owner"));
            try {
                peers.call(owner, MemberCalls.HAND_TABLE, new Move(id, from, to), LONGEST_MOVE);
                return;
            } catch (ForebayException failure) {
                if (!failure.isRetriable()) {
                    throw failure;
                }
                if (!errands.isOpen()
                        || (deadlineNanos - System.nanoTime() < 0
                                && live(id).placement().group() != to)) {
                    throw new ForebayException(
                            ErrorCode.UNAVAILABLE,
                            "Table %s has not moved: %s"
                                    .formatted(live(id).definition().name(), failure.getMessage()),
                            failure);
                }
                errands.pause(RETRY_EVERY);
            }
        }
    }

    private TableState live(TableId id) {
        return state.table(id)
                .filter(TableState::isLive)
                .orElseThrow(
                        () -> new ForebayException(ErrorCode.CONFLICT, "A table was dropped while it was to be moved"));
    }

    private String homeOf(int group) {
        ClusterMap map = state.cluster();
        return map.group(group)
                .flatMap(found -> map.member(found.home()))
                .map(home -> home.address().toString())
                .orElse("group " + group);
    }
}
