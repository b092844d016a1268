package dev.forebay.tableserver.read;

import dev.forebay.lake.LakeSnapshot;
import dev.forebay.model.batch.BatchStream;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.filter.Filter;
import dev.forebay.model.filter.Selection;
import dev.forebay.model.service.Subscription;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.Position;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.tableserver.PinnedTable;
import dev.forebay.tableserver.shard.HostedTable;
import dev.forebay.tableserver.shard.ShardStore;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.apache.arrow.vector.VectorSchemaRoot;

/** A lake snapshot and the changes after it, up to a cut, kept readable until this is closed. */
public final class Pin implements PinnedTable {
    private final BlockSources sources;
    private final HostedTable table;
    private final LakeSnapshot lake;
    private final Position cut;
    private final String owner;
    private final List<HostedTable.Hold> holds = new CopyOnWriteArrayList<>();

    private Pin(BlockSources sources, HostedTable table, LakeSnapshot lake, Position cut, String owner) {
        this.sources = sources;
        this.table = table;
        this.lake = lake;
        this.cut = cut;
        this.owner = owner;
    }

    /**
     * The order matters. Changes are held before the lake is pinned, so none after its snapshot can expire; and the cut
     * is taken after it, so no snapshot is ahead of the cut.
     */
    public static List<Pin> all(BlockSources sources, ShardStore store, List<TableDefinition> wanted, String owner) {
        List<HostedTable> tables = wanted.stream().map(store::table).toList();
        List<HostedTable.Hold> holds = new ArrayList<>();
        List<LakeSnapshot> snapshots = new ArrayList<>();
        try {
            for (HostedTable table : tables) {
                holds.add(table.holdUnflushed());
                snapshots.add(table.lake().pin());
            }
            List<Position> cuts = store.ends(tables);
            List<Pin> pins = new ArrayList<>();
            for (int i = 0; i < tables.size(); i++) {
                checkNotBehind(
                        tables.get(i), snapshots.get(i).flushed(), holds.get(i).from());
                pins.add(new Pin(sources, tables.get(i), snapshots.get(i), cuts.get(i), owner));
                pins.get(i).holds.add(holds.get(i));
            }
            return pins;
        } catch (RuntimeException | Error failure) {
            holds.forEach(HostedTable.Hold::close);
            snapshots.forEach(LakeSnapshot::close);
            tables.forEach(HostedTable::checkOpen);
            throw failure;
        }
    }

    public static Pin of(BlockSources sources, ShardStore store, TableDefinition table) {
        return all(sources, store, List.of(table), "").get(0);
    }

    private static void checkNotBehind(HostedTable table, Position inLake, Position flushed) {
        for (int shard = 0; shard < flushed.offsets().size(); shard++) {
            if (inLake.offset(shard) < flushed.offset(shard)) {
                throw new ForebayException(
                        ErrorCode.CORRUPT_DATA,
                        "Table %s was flushed up to %s, but %s holds it only up to %s; is this the right warehouse?"
                                .formatted(
                                        table.definition().name(),
                                        flushed,
                                        table.lake().location(),
                                        inLake));
            }
        }
    }

    @Override
    public TableDefinition definition() {
        return table.definition();
    }

    @Override
    public LakeSnapshot lake() {
        return lake;
    }

    @Override
    public Position position() {
        return cut;
    }

    @Override
    public BatchStream freshChanges(List<Column> columns, List<Filter> filters) {
        ReadFilter filter = new ReadFilter(definition(), filters);
        List<ShardCursor> cursors = cursors(filter, lake.flushed(), cut);
        MergeBatches batches = new MergeBatches(definition(), columns, sources.allocator());
        return new FreshChanges(definition(), cursors, filter.belowMerge(), batches);
    }

    /** Over the shards and blocks that the filters may match, between two positions that this pin holds. */
    public List<ShardCursor> cursors(List<Filter> filters, Position from, Position to) {
        return cursors(new ReadFilter(definition(), filters), from, to);
    }

    @Override
    public FreshPruning freshPruning(List<Filter> filters) {
        ReadFilter filter = new ReadFilter(definition(), filters);
        int shardsRead = 0;
        int blocks = 0;
        int blocksRead = 0;
        long rowsRead = 0;
        for (int shard = 0; shard < definition().shards(); shard++) {
            long from = lake.flushed().offset(shard);
            if (filter.mayMatch(shard)) {
                ShardCursor.Survey survey =
                        new ShardCursor(sources, table, shard, from, cut.offset(shard), filter.belowMerge()).survey();
                shardsRead++;
                blocks += survey.blocks();
                blocksRead += survey.blocksRead();
                rowsRead += survey.rowsRead();
            } else {
                blocks += sources.cursor(table, shard, from, cut.offset(shard))
                        .survey()
                        .blocks();
            }
        }
        return new FreshPruning(shardsRead, definition().shards(), blocksRead, blocks, rowsRead);
    }

    @Override
    public BatchStream changes(List<Column> columns, List<Filter> filters) {
        HostedTable.Hold all = table.holdAll();
        holds.add(all);
        Selection selection = new Selection(columns.stream().map(Column::name).toList(), filters);
        // Every stream of one pin starts at the same place, which the first one's hold keeps.
        return new ChangesToEnd(new ChangeReader(sources, table, all.from(), cut, selection, false));
    }

    @Override
    public List<ShardStatus> shards() {
        Position earliest = table.earliest();
        Position sealed = table.sealed();
        return IntStream.range(0, definition().shards())
                .mapToObj(shard -> new ShardStatus(
                        shard,
                        owner,
                        earliest.offset(shard),
                        Math.min(sealed.offset(shard), cut.offset(shard)),
                        lake.flushed().offset(shard),
                        cut.offset(shard),
                        table.memoryBytes(shard)))
                .toList();
    }

    @Override
    public void close() {
        holds.forEach(HostedTable.Hold::close);
        lake.close();
    }

    private List<ShardCursor> cursors(ReadFilter filter, Position from, Position to) {
        return IntStream.range(0, definition().shards())
                .filter(filter::mayMatch)
                .mapToObj(shard -> new ShardCursor(
                        sources, table, shard, from.offset(shard), to.offset(shard), filter.belowMerge()))
                .toList();
    }

    private record ChangesToEnd(Subscription changes) implements BatchStream {
        @Override
        public VectorSchemaRoot batch() {
            return changes.batch();
        }

        @Override
        public boolean next() {
            Subscription.Poll found;
            do {
                found = changes.poll(Duration.ZERO);
            } while (found == Subscription.Poll.IDLE);
            return found == Subscription.Poll.BATCH;
        }

        @Override
        public void close() {
            changes.close();
        }
    }
}
