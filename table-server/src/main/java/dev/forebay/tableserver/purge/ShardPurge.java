package dev.forebay.tableserver.purge;

import static java.util.Objects.requireNonNull;

import dev.forebay.model.batch.ArrowSchemas;
import dev.forebay.model.batch.Layout;
import dev.forebay.model.batch.Rows;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.tableserver.block.BlockRows;
import dev.forebay.tableserver.block.OpenBlock;
import dev.forebay.tableserver.read.BlockSources;
import dev.forebay.tableserver.read.ShardCursor;
import dev.forebay.tableserver.segment.Segment;
import dev.forebay.tableserver.segment.SegmentDrafts;
import dev.forebay.tableserver.shard.HostedTable;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** Rewrites those of one shard's sealed segments that hold values of deleted rows or of dropped columns. */
public final class ShardPurge {
    /** More deletes than this are taken in shares, each of which costs two more passes over the shard. */
    private static final int DELETES_IN_MEMORY = 500_000;

    private final BlockSources sources;
    private final HostedTable table;
    private final TableDefinition definition;
    private final Blanks blanks;
    private final int shard;
    private final long from;
    private final long to;

    /** By the first offset of each segment, its rows to erase. */
    private final NavigableMap<Long, BitSet> erased = new TreeMap<>();

    private final Set<Long> withDroppedColumns = new HashSet<>();

    /** The changes between the offsets are held, sealed and flushed. */
    public ShardPurge(BlockSources sources, HostedTable table, int shard, long from, long to) {
        this.sources = sources;
        this.table = table;
        this.shard = shard;
        this.from = from;
        this.to = to;
        definition = table.definition();
        blanks = new Blanks(definition, table.schemas(), sources.allocator());
    }

    public void run() {
        List<Segment> segments = table.listedSegments().stream()
                .filter(segment ->
                        segment.shard() == shard && segment.firstOffset() >= from && segment.firstOffset() < to)
                .toList();
        segments.forEach(segment -> erased.put(segment.firstOffset(), new BitSet()));
        int shares = Math.toIntExact((survey() + DELETES_IN_MEMORY - 1) / DELETES_IN_MEMORY);
        for (int share = 0; share < shares; share++) {
            mark(new Erasable.Share(share, shares));
        }
        for (Segment segment : segments) {
            BitSet rows = requireNonNull(erased.get(segment.firstOffset()));
            if (!rows.isEmpty() || withDroppedColumns.contains(segment.firstOffset())) {
                rewrite(segment, rows);
            }
        }
    }

    /** Counts the deletes, and finds the dropped columns. */
    private long survey() {
        long[] deletes = {0};
        forEach(sources.cursor(table, shard, from, to), part -> {
            deletes[0] += deletesOf(part).rows().count();
            if (table.definition().columnsAt(part.block().schemaVersion()).stream()
                    .anyMatch(column -> definition.findColumn(column.id()).isEmpty())) {
                withDroppedColumns.add(erased.floorKey(part.block().firstOffset()));
            }
        });
        return deletes[0];
    }

    private void mark(Erasable.Share share) {
        try (Erasable erasable = definition.isKeyed()
                ? new DeletedKeys(definition, share, sources.allocator())
                : new DeletedRows(Layout.of(ArrowSchemas.of(definition.columns())), share)) {
            forEach(
                    sources.cursor(table, shard, from, to).as(definition),
                    part -> erasable.noteDeletes(deletesOf(part)));
            forEach(sources.cursor(table, shard, from, to).as(definition), part -> {
                OpenBlock block = part.block();
                Map.Entry<Long, BitSet> segment = requireNonNull(erased.floorEntry(block.firstOffset()));
                int first = Math.toIntExact(block.firstOffset() - segment.getKey());
                Rows rows = erasable.among(part).filter(row -> !blanks.isBlank(block, row));
                IntStream.range(0, rows.count())
                        .forEach(nth -> segment.getValue().set(first + rows.get(nth)));
            });
        }
    }

    private void rewrite(Segment segment, BitSet rows) {
        ShardCursor cursor = sources.cursor(table, shard, segment.firstOffset(), segment.endOffset())
                .as(definition);
        try (SegmentDrafts drafts = table.segments().drafts()) {
            table.replace(blanks.rewrite(segment, rows, cursor, drafts));
        }
    }

    private static BlockRows deletesOf(BlockRows part) {
        return part.narrowedTo(part.rows().filter(part.block()::isDelete));
    }

    private static void forEach(ShardCursor cursor, Consumer<BlockRows> action) {
        for (BlockRows part = cursor.next(); part != null; part = cursor.next()) {
            try {
                action.accept(part);
            } finally {
                part.block().close();
            }
        }
    }
}
