package dev.forebay.cluster.route;

import dev.forebay.cluster.owner.Owner;
import dev.forebay.cluster.owner.Owners;
import dev.forebay.cluster.owner.Routes;
import dev.forebay.master.state.Decisions;
import dev.forebay.master.state.MasterState;
import dev.forebay.master.state.TableState;
import dev.forebay.master.topology.ClusterMap;
import dev.forebay.master.topology.Member;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.service.NodeAddress;
import dev.forebay.model.service.RouteMap;
import dev.forebay.model.table.TableId;
import dev.forebay.model.table.TableName;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/** Routes by this node's copy of the master's decisions. A single node has every group here, and never asks a peer. */
public final class DecidedRoutes implements Routes {
    private static final Duration PATIENCE = Duration.ofSeconds(30);
    private static final long FIRST_PAUSE_MILLIS = 2;

    /** A new decision ends a pause at once, but nothing announces that an owner has finished its start. */
    private static final long LONGEST_PAUSE_MILLIS = 40;

    private static final long SYNC_INTERVAL_NANOS = TimeUnit.SECONDS.toNanos(1);

    private final Decisions decisions;
    private final Owners owners;
    private final @Nullable NodeAddress self;

    /** @param self null on a single node */
    public DecidedRoutes(Decisions decisions, Owners owners, @Nullable NodeAddress self) {

        this.decisions = decisions;
        this.owners = owners;
        this.self = self;
    }

    @Override
    public <T> T toGroup(int group, Function<Owner, T> here, There<T> there) {
        return toChosen(state -> group, here, there);
    }

    @Override
    public <T> T toTable(TableId table, Function<Owner, T> here, There<T> there) {
        return toChosen(groupOf(table), here, there);
    }

    /** As {@link #toGroup}, with the group chosen anew for each attempt. */
    public <T> T toChosen(ToIntFunction<MasterState> group, Function<Owner, T> here, There<T> there) {
        long firstFailure = 0;
        long nextSync = System.nanoTime();
        for (long pauseMillis = FIRST_PAUSE_MILLIS; ; pauseMillis = Math.min(2 * pauseMillis, LONGEST_PAUSE_MILLIS)) {
            long seen = state().decided();
            try {
                return attempt(group.applyAsInt(state()), here, there);
            } catch (ForebayException failure) {
                if (failure.code() != ErrorCode.NOT_OWNER) {
                    throw failure;
                }
                // The first attempt may have worked for long, as a compaction does.
                firstFailure = pauseMillis == FIRST_PAUSE_MILLIS ? System.nanoTime() : firstFailure;
                if (System.nanoTime() - firstFailure > PATIENCE.toNanos()) {
                    throw new ForebayException(
                            ErrorCode.UNAVAILABLE,
                            "No node took the request within %d s. %s"
                                    .formatted(PATIENCE.toSeconds(), failure.getMessage()),
                            failure);
                }
            }
            if (System.nanoTime() - nextSync >= 0) {
                catchUp();
                nextSync = System.nanoTime() + SYNC_INTERVAL_NANOS;
            }
            state().awaitAfter(seen, Duration.ofMillis(pauseMillis));
        }
    }

    /** For clients, from this node's copy of the state. Names that it does not know are left out. */
    public RouteMap map(List<TableName> tables) {
        long version = state().decided();
        ClusterMap cluster = state().cluster();
        Map<TableName, NodeAddress> found = new HashMap<>();
        for (TableName name : tables) {
            state().find(name)
                    .flatMap(table -> state().table(table.id()))
                    .flatMap(table -> cluster.ownerOf(table.placement().group()))
                    .ifPresent(owner -> found.put(name, owner));
        }
        List<NodeAddress> nodes = cluster.members().values().stream()
                .map(Member::address)
                .distinct()
                .toList();
        return new RouteMap(cluster.clusterId(), version, self, nodes, found);
    }

    /** The table's owner, if that is this node as far as it knows. */
    public Optional<Owner> localOwnerOf(TableId table) {
        return state().table(table)
                .flatMap(found -> localOwnerOf(found.placement().group()));
    }

    /** Passes over an owner that has yet to learn that another node has succeeded it. */
    Optional<Owner> localOwnerOf(int group) {
        return owners.of(group)
                .filter(owner -> owner.epoch() >= state().cluster().epochOf(group)
                        || remoteOwnerOf(group).isEmpty());
    }

    /** For a request that another node has sent here. It is never sent on. */
    Owner asked(int group) {
        return localOwnerOf(group).orElseThrow(() -> unserved(group));
    }

    ToIntFunction<MasterState> groupOf(TableId table) {
        return state -> state.table(table)
                .filter(TableState::takesRows)
                .or(() -> decisions.sync().table(table).filter(TableState::takesRows))
                .orElseThrow(() -> new ForebayException(ErrorCode.NOT_FOUND, "The table was dropped or detached"))
                .placement()
                .group();
    }

    MasterState state() {
        return decisions.state();
    }

    MasterState sync() {
        return decisions.sync();
    }

    /** Asks once. */
    <T> T attempt(int group, Function<Owner, T> here, There<T> there) {
        Optional<Owner> local = localOwnerOf(group);
        return local.isPresent()
                ? here.apply(local.get())
                : there.at(remoteOwnerOf(group).orElseThrow(() -> unserved(group)), group);
    }

    private Optional<NodeAddress> remoteOwnerOf(int group) {
        return self == null
                ? Optional.empty()
                : state().cluster().ownerOf(group).filter(node -> !node.equals(self));
    }

    /** An owner that is only slow to start can still be reached while the masters are away. */
    private void catchUp() {
        try {
            decisions.sync();
        } catch (ForebayException failure) {
            if (!failure.isRetriable()) {
                throw failure;
            }
        }
    }

    private static ForebayException unserved(int group) {
        return new ForebayException(
                ErrorCode.NOT_OWNER, "Group " + group + " has no owner that is ready; most of its replicas must be up");
    }
}
