package dev.forebay.sources;

import dev.forebay.master.sources.Source;
import dev.forebay.master.sources.SourceChange;
import dev.forebay.master.state.MasterState;
import dev.forebay.model.error.ForebayException;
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
    private static final Duration BEAT_EVERY = Duration.ofMillis(1500);
    private static final Duration SILENT_AFTER = Duration.ofSeconds(6);

    /** For each source that this node runs already, so that the least busy node is first. */
    private static final Duration HEAD_START = Duration.ofMillis(300);

    private final SourceMeans means;
    private final String node;
    private final Thread thread = new Thread(this::run, "forebay-sources");
    private volatile boolean closed;

    // Only its thread uses these, by the sources' ids.
    private final Map<Long, Holding> held = new HashMap<>();
    private final Map<Long, Heard> heard = new HashMap<>();

    private record Heard(long beats, long nanos) {}

    public SourceHost(SourceMeans means, String node) {
        this.means = means;
        this.node = node;
        thread.setDaemon(true);
        thread.start();
    }

    @Override
    public void close() {
        closed = true;
        try {
            thread.join();
        } catch (InterruptedException e) {
            throw ForebayException.interrupted(e);
        }
    }

    private void run() {
        MasterState state = means.decisions().state();
        while (!closed) {
            long seen = state.decided();
            List<Source> sources = state.sources().all();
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
            state.awaitAfter(seen, LOOK_EVERY);
        }
        held.values().forEach(Holding::end);
        held.values().forEach(Holding::join);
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
