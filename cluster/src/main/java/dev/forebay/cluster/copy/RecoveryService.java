package dev.forebay.cluster.copy;

import static java.util.Objects.requireNonNull;

import dev.forebay.cluster.owner.Owner;
import dev.forebay.cluster.owner.Owners;
import dev.forebay.cluster.owner.Routes;
import dev.forebay.cluster.peer.Peers;
import dev.forebay.master.state.Decisions;
import dev.forebay.master.state.Fence;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.service.Metric;
import dev.forebay.model.service.RecoveryCalls;
import dev.forebay.model.tls.Trust;
import dev.forebay.model.value.Values;
import dev.forebay.tableserver.shard.Waits;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** A node's part in backups and standbys, as a source of copies and as a follower. */
public final class RecoveryService implements RecoveryCalls, AutoCloseable {
    private static final Duration TICK = Duration.ofMillis(200);

    private final Decisions decisions;
    private final Owners owners;
    private final Trust trust;
    private final OpenCopies open = new OpenCopies();
    private final CopySource source;
    private final StandbyControl control;
    private final Map<Owner, GroupFollower> followers = new ConcurrentHashMap<>();
    private final CountDownLatch closed = new CountDownLatch(1);
    private final Thread thread = new Thread(this::run, "forebay-recovery");

    /**
     * @param peers empty on a single node
     * @param trust for the certificate of a primary
     */
    public RecoveryService(
            Decisions decisions, Owners owners, Routes routes, Optional<Peers> peers, String warehouse, Trust trust) {
        this.trust = trust;
        this.decisions = decisions;
        this.owners = owners;
        GroupCalls calls = new GroupCalls(owners, routes, peers);
        source = new CopySource(decisions, calls, open, warehouse);
        control = new StandbyControl(
                decisions, calls, warehouse, trust, owner -> Optional.ofNullable(followers.get(owner)));
        thread.setDaemon(true);
        thread.start();
    }

    @Override
    public byte[] answer(String call, byte[] question) {
        if (call.equals(Messages.READ)) {
            return source.read(Messages.read(question, Messages.Piece.class));
        }
        return Messages.write(
                switch (call) {
                    case Messages.SURVEY -> source.survey();
                    case Messages.OPEN -> source.open(Messages.read(question, Messages.Wanted.class));
                    case Messages.RENEW -> source.renew(Messages.read(question, Messages.Leases.class));
                    case Messages.CLOSE -> source.close(Messages.read(question, Messages.Leases.class));
                    case Messages.FOLLOW -> control.follow(Messages.read(question, Messages.Follow.class));
                    case Messages.STATUS -> control.status();
                    case Messages.PROMOTE -> control.promote(Messages.read(question, Messages.Promote.class));
                    case Messages.FENCE -> source.fence(Messages.read(question, Fence.class));
                    case Messages.UNFENCE -> source.unfence();
                    default ->
                        throw new ForebayException(
                                ErrorCode.NOT_FOUND, "There is no recovery call " + Values.describe(call));
                });
    }

    /** Of the followed tables that this node serves. */
    public List<StandbyStatus.Lag> lags() {
        return followers.values().stream()
                .flatMap(follower -> follower.lags().stream())
                .filter(lag -> !lag.table().isEmpty())
                .toList();
    }

    public List<Metric> metrics() {
        List<Metric> metrics = new ArrayList<>();
        for (StandbyStatus.Lag lag : lags()) {
            Map<String, String> labels = Map.of("table", lag.table());
            metrics.add(new Metric(
                    "forebay_standby_lag_rows",
                    "Changes that the primary has and this standby has not",
                    labels,
                    (double) lag.rows()));
            metrics.add(new Metric(
                    "forebay_standby_lag_seconds",
                    "Time since this standby held all that the primary did",
                    labels,
                    lag.seconds()));
        }
        return metrics;
    }

    /** Close it before the owners. */
    @Override
    public void close() {
        closed.countDown();
        Waits.untilEnded(thread);
    }

    private void run() {
        try {
            do {
                open.expire();
                keepFollowers(decisions.state().standby().isPresent() ? owners.all() : List.of());
            } while (!closed.await(TICK.toMillis(), TimeUnit.MILLISECONDS));
        } catch (InterruptedException interrupt) {
            Thread.currentThread().interrupt();
        } finally {
            keepFollowers(List.of());
            open.close();
        }
    }

    private void keepFollowers(List<Owner> wanted) {
        wanted.forEach(owner ->
                followers.computeIfAbsent(owner, unused -> GroupFollower.start(owner, decisions.state(), trust)));
        List.copyOf(followers.keySet()).stream()
                .filter(owner -> !wanted.contains(owner))
                .forEach(owner -> requireNonNull(followers.remove(owner)).close());
    }

    @Override
    public boolean changesRoles(String call) {
        return List.of(Messages.FOLLOW, Messages.PROMOTE, Messages.FENCE, Messages.UNFENCE)
                .contains(call);
    }
}
