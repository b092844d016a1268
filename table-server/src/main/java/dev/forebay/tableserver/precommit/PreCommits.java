package dev.forebay.tableserver.precommit;

import dev.forebay.tableserver.block.Block;
import dev.forebay.tableserver.block.BlockCache;
import dev.forebay.tableserver.segment.Segment;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/** The rows that transactions have staged in one table. Their blocks are in the log, and in memory until evicted. */
public final class PreCommits {
    private final BlockCache cache;
    private final Map<Long, Staged> byTransaction = new HashMap<>();
    private long decided;
    private boolean closed;

    /** @param parts its blocks and segments, each of which has a description on the heap */
    public record Size(int batches, long bytes, int parts) {}

    public PreCommits(PreCommitsImage image, BlockCache cache) {
        this.cache = cache;
        decided = image.decided();
        for (PreCommit each : image.waiting()) {
            Staged staged = new Staged();
            staged.batches = each.batches();
            staged.bytes = each.bytes();
            staged.segments.addAll(each.segments());
            byTransaction.put(each.transaction(), staged);
        }
    }

    /** As {@link PreCommitsImage#decided}. */
    public synchronized long decided() {
        return decided;
    }

    public synchronized Size sizeOf(long transaction) {
        Staged staged = byTransaction.get(transaction);
        return staged == null
                ? new Size(0, 0, 0)
                : new Size(staged.batches, staged.bytes, staged.segments.size() + staged.blocks.size());
    }

    /** False, with nothing kept, unless this is the transaction's next batch. */
    public synchronized boolean add(long transaction, int sequence, List<Block> blocks) {
        if (transaction < 0 && sequence == 0) {
            // An attempt to commit was cut short, and other writes may have come since.
            discard(List.of(transaction));
        }
        if (closed || sequence != sizeOf(transaction).batches()) {
            return false;
        }
        Staged staged = byTransaction.computeIfAbsent(transaction, unused -> new Staged());
        staged.batches++;
        staged.blocks.addAll(blocks);
        blocks.forEach(block -> staged.bytes += block.place().bytes());
        return true;
    }

    /** Gives up the rows that the decision with this number commits, unless the table has applied it before. */
    public synchronized Optional<PreCommit> take(long transaction, long number) {
        if (number <= decided) {
            return Optional.empty();
        }
        decided = number;
        long taken = byTransaction.containsKey(resolvedOf(transaction)) ? resolvedOf(transaction) : transaction;
        Optional<PreCommit> rows =
                Optional.ofNullable(byTransaction.remove(taken)).map(staged -> staged.now(transaction));
        discard(List.of(transaction));
        return rows;
    }

    /** The number under which a resolved table stages what a transaction's rows amount to, and the other way round. */
    public static long resolvedOf(long transaction) {
        return ~transaction;
    }

    public synchronized PreCommit of(long transaction) {
        return byTransaction.getOrDefault(transaction, new Staged()).now(transaction);
    }

    public synchronized List<Long> transactions() {
        return List.copyOf(byTransaction.keySet());
    }

    /** The files of their segments are left to be swept. */
    public synchronized void discard(List<Long> transactions) {
        transactions.stream()
                .map(byTransaction::remove)
                .filter(Objects::nonNull)
                .forEach(staged -> staged.blocks.forEach(cache::remove));
    }

    public synchronized PreCommitsImage image() {
        List<PreCommit> waiting = new ArrayList<>();
        byTransaction.forEach((transaction, staged) -> waiting.add(staged.now(transaction)));
        return new PreCommitsImage(decided, waiting);
    }

    /** Puts segments in the place of the blocks that {@code earlier} had. False if the transaction has ended since. */
    public synchronized boolean sealed(PreCommit earlier, List<Segment> written) {
        Staged staged = byTransaction.get(earlier.transaction());
        // A delayed first batch can have begun it anew, with other blocks.
        if (staged == null || staged.blocks.indexOf(earlier.blocks().get(0)) != 0) {
            return false;
        }
        staged.blocks.subList(0, earlier.blocks().size()).clear();
        staged.segments.addAll(written);
        earlier.blocks().forEach(cache::remove);
        return true;
    }

    public synchronized void close() {
        closed = true;
        discard(transactions());
    }

    private static final class Staged {
        private final List<Segment> segments = new ArrayList<>();
        private final List<Block> blocks = new ArrayList<>();
        private int batches;
        private long bytes;

        PreCommit now(long transaction) {
            return new PreCommit(transaction, batches, bytes, List.copyOf(segments), List.copyOf(blocks));
        }
    }
}
