package dev.forebay.tableserver.server;

import static java.util.Objects.requireNonNull;

import dev.forebay.log.Journal;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.Position;
import dev.forebay.model.table.TableId;
import dev.forebay.model.value.Micros;
import dev.forebay.tableserver.block.Block;
import dev.forebay.tableserver.block.BlockRows;
import dev.forebay.tableserver.precommit.PreCommit;
import dev.forebay.tableserver.precommit.PreCommitsImage;
import dev.forebay.tableserver.read.BlockSources;
import dev.forebay.tableserver.read.ShardCursor;
import dev.forebay.tableserver.segment.Segment;
import dev.forebay.tableserver.segment.SegmentDrafts;
import dev.forebay.tableserver.shard.Checkpoint;
import dev.forebay.tableserver.shard.Handover;
import dev.forebay.tableserver.shard.HostedTable;
import dev.forebay.tableserver.shard.ShardStore;
import dev.forebay.tableserver.shard.TableImage;
import dev.forebay.tableserver.shard.Waits;
import dev.forebay.tableserver.write.Appender;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.WeakHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Moves the log's rows into change segments in the warehouse, writes a checkpoint, and cuts the log behind it. It also
 * applies the retention. It does not wait for flushes, so one slow table cannot keep the log from being cut.
 */
final class Sealer implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Sealer.class);
    private static final Duration TICK = Duration.ofMillis(100);
    private static final Duration RETENTION_CHECK = Duration.ofSeconds(1);
    private static final Duration RETRY_AFTER = Duration.ofSeconds(1);
    private static final Duration STALL = Duration.ofSeconds(1);
    private static final Duration LONGEST_UNSEALED = Duration.ofMinutes(10);

    private final ShardStore store;
    private final Appender appender;
    private final BlockSources sources;
    private final Journal journal;
    private final Clock clock;
    private final Limits limits;
    private final SealPace pace;
    private final Thread thread = new Thread(this::run, "forebay-sealer");
    private final Object sealing = new Object();
    private final Map<HostedTable, TableImage> recorded = new WeakHashMap<>();
    private boolean expiredSinceCheckpoint;

    private volatile ShardStore.Progress sealed = new ShardStore.Progress(0, 0, 0);
    private volatile @Nullable ForebayException lastFailure;
    private volatile boolean closed;

    Sealer(ShardStore store, Appender appender, BlockSources sources, Journal journal, Clock clock, Limits limits) {
        this.store = store;
        this.appender = appender;
        this.sources = sources;
        this.journal = journal;
        this.clock = clock;
        this.limits = limits;
        pace = new SealPace(() -> store.progress().bytes(), limits.sealLeadBytes(), STALL);
    }

    void start() {
        thread.setDaemon(true);
        thread.start();
    }

    /** Seals every change that is acknowledged now. */
    void seal() {
        synchronized (sealing) {
            pace.standsAt(sealed.bytes());
            ShardStore.Cut cut = appender.cutBetweenWrites();
            long nowMicros = Micros.of(clock.instant());
            Map<TableId, TableImage> images = new HashMap<>(cut.parked());
            cut.ends().forEach((table, end) -> {
                table.inFolder(() -> writeSegments(table, end.position()));
                expire(table, nowMicros);
                images.put(table.definition().id(), sealPreCommits(table, end, cut.commit()));
            });
            journal.saveCheckpoint(
                    cut.index(), new Checkpoint(cut.commit(), cut.timeMicros(), cut.retries(), images).encode());
            expiredSinceCheckpoint = false;
            sources.log().discardThrough(cut.index());
            synchronized (this) {
                sealed = cut.progress();
                notifyAll();
            }
            pace.standsAt(sealed.bytes());
            for (HostedTable table : cut.ends().keySet()) {
                TableImage image = requireNonNull(images.get(table.definition().id()));
                // A standby's folder holds the segments of a copy before any shard lists them.
                if (!store.standby().follows(table.definition())) {
                    table.inFolder(() -> {
                        record(table, image.forCopy());
                        table.segments().sweep(image.segments(), table::listedSegments, journal::confirm);
                    });
                }
            }
        }
    }

    /** Seals every change that one table has now. The log is not cut. */
    Handover seal(HostedTable table) {
        return alone(() -> {
            ShardStore.Cut cut = store.cut(table);
            ShardStore.End end = requireNonNull(cut.ends().get(table));
            table.inFolder(() -> writeSegments(table, end.position()));
            Handover handover = cut.handover(table.definition().id(), sealPreCommits(table, end, cut.commit()));
            table.checkOpen();
            return handover;
        });
    }

    /** Seals a table up to a cut that was taken within the same call of {@link #alone}. */
    Handover sealCommitted(HostedTable table, ShardStore.Cut cut) {
        ShardStore.End end = requireNonNull(cut.ends().get(table));
        table.inFolder(() -> writeSegments(table, end.position()));
        TableImage image = table.image(cut.commit(), PreCommitsImage.NONE, end).forCopy();
        table.checkOpen();
        return cut.handover(table.definition().id(), image);
    }

    private void record(HostedTable table, TableImage image) {
        if (image.end(table.definition().id()).total() > 0 && !image.equals(recorded.get(table))) {
            SealedRecord.keep(store.lake().catalog(), table.definition(), image);
            recorded.put(table, image);
        }
    }

    /** A standby keeps what its primary does. */
    private boolean expire(HostedTable table, long nowMicros) {
        return !store.standby().follows(table.definition()) && table.expire(nowMicros);
    }

    /** Runs a step while nothing else is sealed or swept. */
    <T> T alone(Supplier<T> step) {
        synchronized (sealing) {
            return step.get();
        }
    }

    /** As {@link #seal()}, and leaves no byte of those changes in the log, whatever is written meanwhile. */
    void sealAndErase() {
        sources.log().startNewFile();
        // An entry can be in the old file and not yet applied, and would then keep that file.
        appender.awaitApplied();
        seal();
    }

    /** Waits while sealing is far behind, and while the log is at its limit. */
    void awaitRoom(HostedTable table, Duration maxWait) {
        pace.awaitTurn(table.backlog().waitingBytes());
        if (hasRoom()) {
            return;
        }
        synchronized (this) {
            if (Waits.until(this, () -> closed || hasRoom(), maxWait)) {
                return;
            }
        }
        ForebayException cause = lastFailure;
        throw new ForebayException(
                ErrorCode.OVERLOADED,
                "The write-ahead log is at its limit until its rows reach the warehouse; try again"
                        + (cause == null ? "" : ". " + cause.getMessage()));
    }

    @Override
    public void close() {
        synchronized (this) {
            closed = true;
            notifyAll();
        }
        Waits.untilEnded(thread);
    }

    /** From 0 to 1, at which writers wait. */
    double fill() {
        return Math.min(1, fillOf(limits.logBytes(), limits.logBlocks()));
    }

    Optional<String> failure() {
        return Optional.ofNullable(lastFailure).map(ForebayException::getMessage);
    }

    private boolean hasRoom() {
        return fill() < 1;
    }

    private boolean isDueBySize() {
        return fillOf(limits.sealBytes(), limits.logBlocks() / 8) >= 1;
    }

    /** What is not sealed, as a share of so many bytes or of so many blocks, whichever is greater. */
    private double fillOf(long bytes, long blocks) {
        ShardStore.Progress done = sealed;
        ShardStore.Progress applied = store.progress();
        double byBytes = (double) (applied.bytes() - done.bytes()) / bytes;
        return Math.max(byBytes, (double) (applied.blocks() - done.blocks()) / blocks);
    }

    private void run() {
        long nextRetentionCheck = System.nanoTime();
        while (pause(untilNextTurn())) {
            try {
                boolean due = lastFailure != null || isDueBySize();
                if (!due && System.nanoTime() - nextRetentionCheck >= 0) {
                    nextRetentionCheck = System.nanoTime() + RETENTION_CHECK.toNanos();
                    due = isDueByAge();
                }
                if (due) {
                    seal();
                }
                lastFailure = null;
            } catch (RuntimeException | Error failure) {
                if (lastFailure == null && !closed) {
                    LOG.warn(
                            "Could not write change segments, so the log grows meanwhile. See to the warehouse: {}",
                            ForebayException.from(failure).getMessage());
                }
                lastFailure = ForebayException.from(failure);
            }
        }
    }

    private Duration untilNextTurn() {
        if (lastFailure != null) {
            return RETRY_AFTER;
        }
        return isDueBySize() ? Duration.ZERO : TICK;
    }

    private synchronized boolean pause(Duration time) {
        return !Waits.until(this, () -> closed, time);
    }

    /**
     * Expired files go after the next checkpoint. While any change is unsealed they wait for its turn: if an expiry
     * made new segments, each of those would in time make more, until every table got some each second.
     */
    private boolean isDueByAge() {
        long nowMicros = Micros.of(clock.instant());
        boolean due = false;
        boolean allSealed = true;
        synchronized (sealing) {
            for (HostedTable table : store.tables()) {
                Duration age = Collections.min(
                        List.of(LONGEST_UNSEALED, table.definition().options().changelogRetention()));
                expiredSinceCheckpoint |= expire(table, nowMicros);
                due |= table.hasUnsealedBefore(nowMicros - TimeUnit.MICROSECONDS.convert(age));
                allSealed &= !table.hasUnsealedBefore(Long.MAX_VALUE);
            }
            return due || (expiredSinceCheckpoint && allSealed);
        }
    }

    /** Gives the image of a table whose changes are sealed up to the cut at which it had these pre-commits. */
    private TableImage sealPreCommits(HostedTable table, ShardStore.End end, long commit) {
        PreCommitsImage atCut = end.preCommits();
        List<PreCommit> waiting = new ArrayList<>();
        table.inFolder(() ->
                atCut.waiting().forEach(each -> waiting.add(each.blocks().isEmpty() ? each : seal(table, each))));
        TableImage image = table.image(commit, new PreCommitsImage(atCut.decided(), waiting), end);
        if (!waiting.isEmpty() && table.preCommits().decided() != atCut.decided()) {
            // A commit since the cut may have given offsets to blocks in the part of the log that is about to go.
            table.inFolder(
                    () -> writeSegments(table, store.cuts(List.of(table)).get(0).position()));
        }
        return image;
    }

    private PreCommit seal(HostedTable table, PreCommit rows) {
        List<Segment> written = new ArrayList<>();
        try (SegmentDrafts drafts = table.segments().drafts()) {
            rows.blocks().stream()
                    .collect(Collectors.groupingBy(block -> block.place().shard()))
                    .forEach((shard, blocks) -> {
                        Iterator<Block> left = blocks.iterator();
                        written.add(drafts.write(
                                shard,
                                () -> counted(left.hasNext() ? sources.open(left.next(), table.schemas()) : null),
                                sources.allocator()));
                    });
            if (table.preCommits().sealed(rows, written)) {
                drafts.listed();
            }
        }
        return rows.sealedAs(written);
    }

    private void writeSegments(HostedTable table, Position end) {
        for (int shard = 0; shard < table.definition().shards(); shard++) {
            long limit = end.offset(shard);
            for (long from = table.sealed().offset(shard);
                    from < limit;
                    from = table.sealed().offset(shard)) {
                long to = table.endOfUnsealedRun(shard, limit);
                if (to == from) {
                    table.markSealed(requireNonNull(table.locate(shard, from).segment()));
                    continue;
                }
                try (SegmentDrafts drafts = table.segments().drafts()) {
                    ShardCursor blocks = sources.cursor(table, shard, from, to);
                    table.markSealed(drafts.write(shard, () -> counted(blocks.next()), sources.allocator())
                            .startingAt(from));
                    drafts.listed();
                }
            }
        }
    }

    private @Nullable BlockRows counted(@Nullable BlockRows rows) {
        if (rows != null) {
            pace.advanceBy(rows.bytes());
        }
        return rows;
    }
}
