package dev.forebay.sources;

import dev.forebay.master.sources.Source;
import dev.forebay.master.sources.SourceChange;
import dev.forebay.master.state.MasterState;
import dev.forebay.sources.run.SourceMeans;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs sources on one worker: those that nobody holds, and those whose holder has fallen silent. */
public final class SourceHost implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(SourceHost.class);
    private static final Duration LOOK_EVERY = Duration.ofMillis(250);
    private static final Duration LOOK_FOR_NONE_EVERY = Duration.ofSeconds(5);
    private static final Duration BEAT_EVERY = Duration.ofMillis(1500);
    private static final Duration SILENT_AFTER = Duration.ofSeconds(6);

    /** For each source that this node runs already, so that the least busy node is first. */
    private static final Duration HEAD_START = Duration.ofMillis(300);

    private final SourceMeans means;
    private final String node;

    // Guarded by this. The maps go by the sources' ids.
    private boolean closed;
    private final Map<Long, Holding> held = new HashMap<>();
    private final Map<Long, Heard> heard = new HashMap<>();

    private record Heard(long beats, long nanos) {}

    public SourceHost(SourceMeans means, String node) {
        this.means = means;
        this.node = node;
        Thread thread = new Thread(this::run, "forebay-sources");
        thread.setDaemon(true);
        thread.start();
    }

    @Override
    public synchronized void close() {
        closed = true;
        held.values().forEach(Holding::end);
        held.values().forEach(Holding::join);
    }

    private void run() {
        MasterState state = means.decisions().state();
        for (long seen = state.decided(); look(state.sources().all()); seen = state.decided()) {
            state.awaitAfter(seen, state.sources().all().isEmpty() ? LOOK_FOR_NONE_EVERY : LOOK_EVERY);
        }
    }

    /** False once it is closed. */
    private synchronized boolean look(List<Source> sources) {
        if (closed) {
            return false;
        }
        held.values().removeIf(Holding::hasEnded);
        heard.keySet().retainAll(sources.stream().map(Source::id).toList());
        held.values().forEach(Holding::endIfLost);
        for (Source source : sources) {
            try {
                look(source);
            } catch (RuntimeException failure) {
                LOG.debug("Source {} will be looked at again", source.name(), failure);
            }
        }
        return true;
    }

    private void look(Source source) {
        Source.Lease lease = source.lease();
        Heard last = heard.merge(
                source.id(),
                new Heard(lease.beats(), System.nanoTime()),
                (old, now) -> old.beats == now.beats ? old : now);
        Duration silent = Duration.ofNanos(System.nanoTime() - last.nanos);
        Holding holding = held.get(source.id());
        if (holding != null) {
            if (silent.compareTo(BEAT_EVERY) > 0 && holding.holds(source)) {
                means.decide(new SourceChange.ReportSource(source.name(), lease.epoch(), null, false));
            }
            return;
        }
        boolean isFree = lease.node() == null || lease.node().equals(node);
        boolean isAlone = means.decisions().state().cluster().members().size() < 2;
        Duration wait =
                (isFree ? Duration.ZERO : SILENT_AFTER).plus(HEAD_START.multipliedBy(isAlone ? 0 : held.size()));
        if (!source.paused() && silent.compareTo(wait) >= 0) {
            means.decide(new SourceChange.ClaimSource(source.name(), lease.beats(), node))
                    .ifPresent(epoch -> held.put(source.id(), new Holding(means, source, node, epoch)));
        }
    }
}
