package dev.forebay.tableserver.read;

import dev.forebay.lake.LakeSnapshot;
import dev.forebay.lake.LakeTable;
import dev.forebay.model.batch.BatchStream;
import dev.forebay.model.batch.StoredValue;
import dev.forebay.model.filter.Filter;
import dev.forebay.model.filter.Selection;
import dev.forebay.model.filter.ValueRange;
import dev.forebay.model.service.ChangesToEnd;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.Position;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.tableserver.PinnedTable;
import dev.forebay.tableserver.eventtime.TableTime;
import dev.forebay.tableserver.shard.HostedTable;
import dev.forebay.tableserver.shard.LoggedEdit;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A lake snapshot and the changes after it, up to a cut, kept readable until this is closed. */
public final class Pin implements PinnedTable {
    private final BlockSources sources;
    private final HostedTable table;
    private final View view;
    private final Forgotten forgotten;
    private final String owner;
    private final List<HostedTable.Hold> holds = new CopyOnWriteArrayList<>();

    /**
     * @param edits those that were applied to {@code lake} beyond what is committed
     * @param past whether settled changes are read as any others, because their edits are no longer at hand
     */
    record View(
            TableDefinition definition,
            LakeSnapshot lake,
            List<LoggedEdit> edits,
            Position cut,
            TableTime time,
            boolean past) {}

    /** Takes over the hold and the view's snapshot. */
    Pin(BlockSources sources, HostedTable table, View view, HostedTable.Hold hold, String owner) {
        this.sources = sources;
        this.table = table;
        this.view = view;
        this.owner = owner;
        forgotten = new Forgotten(view.definition, table.lake(), view.edits);
        holds.add(hold);
    }

    @Override
    public TableDefinition definition() {
        return view.definition;
    }

    @Override
    public LakeSnapshot lake() {
        return view.lake;
    }

    @Override
    public LakeTable lakeTable() {
        return table.lake();
    }

    @Override
    public Position position() {
        return view.cut;
    }

    @Override
    public BatchStream freshChanges(List<Column> columns, List<Filter> filters) {
        ReadFilter filter = new ReadFilter(definition(), filters);
        MergeBatches batches = new MergeBatches(definition(), columns, sources.allocator());
        return new FreshChanges(
                definition(), cursors(filter, lake().flushed(), view.cut), filter.belowMerge(), batches);
    }

    @Override
    public boolean freshChangesRemoveRows() {
        return view.past
                && !definition().isKeyed()
                && table.listedSegments().stream()
                        .anyMatch(segment -> segment.settled()
                                && segment.endOffset() > lake().flushed().offset(segment.shard())
                                && segment.firstOffset() < view.cut.offset(segment.shard()));
    }

    @Override
    public Optional<ValueRange> freshRange(Column column) {
        List<ValueRange> ranges = new ArrayList<>();
        for (int shard = 0; shard < definition().shards(); shard++) {
            if (!cursor(shard, lake().flushed(), view.cut)
                    .collectRanges(definition().indexOf(column), ranges)) {
                return Optional.empty();
            }
        }
        List<StoredValue> bounds = ranges.stream()
                .flatMap(range -> Stream.of(range.least(), range.greatest()))
                .filter(Objects::nonNull)
                .map(StoredValue.class::cast)
                .toList();
        return bounds.isEmpty()
                ? Optional.empty()
                : Optional.of(new ValueRange(
                        Collections.min(bounds).toValue(column.type()),
                        Collections.max(bounds).toValue(column.type()),
                        ranges.stream().anyMatch(ValueRange::hasNull)));
    }

    /** Over the changes to merge that the filters may match, between two positions that this pin holds. */
    public List<ShardCursor> cursors(List<Filter> filters, Position from, Position to) {
        return cursors(new ReadFilter(definition(), filters), from, to);
    }

    /** Keeps every change that is kept now for as long as this pin, and gives the position of the first. */
    public Position holdChanges() {
        HostedTable.Hold all = table.holdAll();
        holds.add(all);
        return all.from();
    }

    /** Whether settled changes are among the fresh ones. */
    public boolean isPast() {
        return view.past;
    }

    /** Whether the table has left this server, whose pins then keep nothing. */
    public boolean isLost() {
        return table.isGone();
    }

    /** The edits that were logged after the cut. */
    public List<LoggedEdit> laterEdits() {
        return table.cut().editsAfter(lake());
    }

    @Override
    public FreshPruning freshPruning(List<Filter> filters) {
        ReadFilter filter = new ReadFilter(definition(), filters);
        int shardsRead = 0;
        int blocks = 0;
        int blocksRead = 0;
        long rowsRead = 0;
        for (int shard = 0; shard < definition().shards(); shard++) {
            ShardCursor cursor = cursor(shard, lake().flushed(), view.cut);
            if (filter.mayMatch(shard)) {
                ShardCursor.Survey survey = cursor.pruning(filter.belowMerge()).survey();
                shardsRead++;
                blocks += survey.blocks();
                blocksRead += survey.blocksRead();
                rowsRead += survey.rowsRead();
            } else {
                blocks += cursor.survey().blocks();
            }
        }
        return new FreshPruning(shardsRead, definition().shards(), blocksRead, blocks, rowsRead);
    }

    @Override
    public BatchStream changes(List<Column> columns, List<Filter> filters) {
        Position earliest = holdChanges();
        Selection selection = new Selection(columns.stream().map(Column::name).toList(), filters);
        // Every stream of one pin starts at the same place, which the first one's hold keeps.
        return new ChangesToEnd(new ChangeReader(sources, table, definition(), earliest, view.cut, selection, false));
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
                        Math.min(sealed.offset(shard), view.cut.offset(shard)),
                        lake().flushed().offset(shard),
                        view.cut.offset(shard),
                        table.memoryBytes(shard)))
                .toList();
    }

    @Override
    public TableTime time() {
        return view.time;
    }

    @Override
    public void close() {
        holds.forEach(HostedTable.Hold::close);
        lake().close();
    }

    private List<ShardCursor> cursors(ReadFilter filter, Position from, Position to) {
        return IntStream.range(0, definition().shards())
                .filter(filter::mayMatch)
                .mapToObj(shard -> cursor(shard, from, to).pruning(filter.belowMerge()))
                .toList();
    }

    private ShardCursor cursor(int shard, Position from, Position to) {
        ShardCursor cursor = sources.cursor(table, shard, from.offset(shard), to.offset(shard))
                .as(definition())
                .without(forgotten);
        return view.past ? cursor : cursor.withoutSettled();
    }
}
