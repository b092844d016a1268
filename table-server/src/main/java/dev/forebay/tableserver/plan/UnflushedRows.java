package dev.forebay.tableserver.plan;

import dev.forebay.lake.LakeTable;
import dev.forebay.model.batch.BatchStream;
import dev.forebay.model.batch.Rows;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.filter.Filter;
import dev.forebay.model.filter.ImpliedFilters;
import dev.forebay.model.filter.RowFilter;
import dev.forebay.model.plan.Fetch;
import dev.forebay.model.plan.ReadRequest;
import dev.forebay.model.plan.ShardRange;
import dev.forebay.model.plan.Sources;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.Position;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.table.TableOptions;
import dev.forebay.tableserver.block.BlockRows;
import dev.forebay.tableserver.plan.GroupFinder.GroupId;
import dev.forebay.tableserver.read.BlockSources;
import dev.forebay.tableserver.read.ChangeChunk;
import dev.forebay.tableserver.read.Forgotten;
import dev.forebay.tableserver.read.MergeBatches;
import dev.forebay.tableserver.read.ReadFilter;
import dev.forebay.tableserver.read.ShardCursor;
import dev.forebay.tableserver.shard.HostedTable;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.stream.Stream;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.jspecify.annotations.Nullable;

/** The changes that a survey found for one split. They are read by their offsets, so it takes no pin, and any owner can. */
final class UnflushedRows implements BatchStream {
    private final TableDefinition table;
    private final LakeTable lake;
    private final Sources.Unflushed range;
    private final RowFilter belowMerge;
    private final ShardCursor cursor;
    private final MergeBatches batches;
    private @Nullable ChangeChunk chunk;
    private long rows;
    private long deletes;

    UnflushedRows(BlockSources sources, HostedTable hosted, TableDefinition table, Fetch.OfUnflushed fetch) {
        this.table = table;
        lake = hosted.lake(table);
        range = fetch.range();
        check(hosted.end());
        List<Column> columns = fetch.columns().stream().map(table::column).toList();
        // As the survey did, whose count these rows must meet.
        List<Filter> filters = ImpliedFilters.addTo(
                table, ReadRequest.snapshot(table).where(fetch.filters()).typedFilters());
        List<Column> needed = Stream.of(
                        columns.stream(),
                        table.mergeKey().stream(),
                        filters.stream().map(filter -> table.column(filter.column())))
                .flatMap(some -> some)
                .toList();
        belowMerge = new ReadFilter(table, filters).belowMerge();
        ShardRange offsets = range.offsets();
        ShardCursor all = sources.cursor(hosted, offsets.shard(), offsets.from(), offsets.to())
                .as(table, needed)
                .without(new Forgotten(table, lake, List.of()))
                .pruning(belowMerge);
        cursor = range.withSettled() ? all : all.withoutSettled();
        batches = new MergeBatches(table, columns, sources.allocator());
    }

    @Override
    public VectorSchemaRoot batch() {
        return batches.batch();
    }

    @Override
    public boolean next() {
        while (!batches.next()) {
            closeChunk();
            if (!cursor.hasMore()) {
                checkComplete();
                return false;
            }
            chunk = ChangeChunk.read(cursor, UnflushedSurvey.CHUNK_BYTES);
            List<BlockRows> parts = inGroup(chunk.passing(belowMerge));
            parts.forEach(this::count);
            batches.over(parts);
        }

        return true;
    }

    @Override
    public void close() {
        batches.over(List.of()).close();
        closeChunk();
    }

    private List<BlockRows> inGroup(List<BlockRows> parts) {
        if (!table.isKeyed() || (table.partitionColumns().isEmpty() && range.buckets() == table.shards())) {
            return parts;
        }
        GroupId wanted = new GroupId(range.partitionPath(), range.bucket());
        // Rows of other partitions need no bucket, and the least count spares them the hash.
        GroupFinder finder = new GroupFinder(
                table, lake, path -> path.equals(range.partitionPath()) ? range.buckets() : table.shards());
        BitSet matching = new BitSet();
        int compared = 0;
        List<BlockRows> kept = new ArrayList<>();
        for (BlockRows part : parts) {
            int[] numbers = finder.of(part);
            for (; compared < finder.groups().size(); compared++) {
                matching.set(compared, finder.groups().get(compared).equals(wanted));
            }
            int[] picked = new int[numbers.length];
            int size = 0;
            for (int nth = 0; nth < numbers.length; nth++) {
                picked[size] = part.rows().get(nth);
                size += matching.get(numbers[nth]) ? 1 : 0;
            }
            if (size > 0) {
                kept.add(part.narrowedTo(Rows.first(size, picked)));
            }
        }
        return kept;
    }

    private void check(Position end) {
        ShardRange offsets = range.offsets();
        if (offsets.shard() >= table.shards()
                || offsets.to() > end.offset(offsets.shard())
                || range.buckets() < 1
                || range.buckets() > TableOptions.MAX_BUCKETS) {
            throw new ForebayException(
                    ErrorCode.INVALID_ARGUMENT,
                    "Table %s, which ends at %s, has no %s".formatted(table.name(), end, range));
        }
    }

    private void count(BlockRows part) {
        rows += part.rows().count();
        deletes += part.rows().filter(part.block()::isDelete).count();
    }

    /** A purge erases rows of an append table, and turns those of a keyed table into deletes. */
    private void checkComplete() {
        if (rows != range.size().rows() || deletes != range.deletes()) {
            throw new ForebayException(
                    ErrorCode.POSITION_EXPIRED,
                    "Changes of table %s have been purged since the read was planned; plan it again"
                            .formatted(table.name()));
        }
    }

    private void closeChunk() {
        if (chunk != null) {
            chunk.close();
            chunk = null;
        }
    }
}
