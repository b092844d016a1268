package dev.forebay.client;

import dev.forebay.model.batch.ArrowSchemas;
import dev.forebay.model.batch.BatchBuilder;
import dev.forebay.model.batch.ColumnView;
import dev.forebay.model.batch.Rows;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.filter.Filter;
import dev.forebay.model.filter.Selection;
import dev.forebay.model.plan.ShardRange;
import dev.forebay.model.service.Start;
import dev.forebay.model.service.Subscription;
import dev.forebay.model.table.ChangeColumn;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.Position;
import dev.forebay.model.table.TableDefinition;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.jspecify.annotations.Nullable;

/**
 * A range of offsets in each of some shards. The server filters by shard and by the greatest end. Where the ends differ,
 * the rows past an earlier one are dropped here, and the call is opened again without that shard.
 */
final class RangeSubscription implements Subscription {
    private final TableDefinition table;
    private final Selection selection;
    private final Opener opener;
    private final boolean refusesNewShards;
    private final BufferAllocator allocator;
    private final VectorSchemaRoot batch;
    private final BatchBuilder builder;
    private final List<String> columns = new ArrayList<>();
    private final long[] offsets;
    /** A shard that is not read ends at 0. */
    private final long[] ends;

    private @Nullable Subscription source;
    private List<Integer> sourceShards = List.of();
    /** Not until a range proves to end in the future, so that the server says when the others are done. */
    private boolean follow;

    private boolean closed;

    /** Subscribes to the table. */
    interface Opener {
        Subscription open(Start start, Selection selection, boolean follow);
    }

    RangeSubscription(
            TableDefinition table,
            List<ShardRange> ranges,
            Selection selection,
            Opener opener,
            boolean refusesNewShards,
            BufferAllocator allocator) {
        this.table = table;
        this.selection = selection;
        this.opener = opener;
        this.refusesNewShards = refusesNewShards;
        this.allocator = allocator;
        check(table, ranges);
        offsets = new long[table.shards()];
        ends = new long[table.shards()];
        for (ShardRange range : ranges) {
            offsets[range.shard()] = range.from();
            ends[range.shard()] = range.to();
        }
        List<Column> wanted = selection.changeColumns(table);
        wanted.forEach(column -> columns.add(column.name()));
        if (ranges.stream().map(ShardRange::to).distinct().count() > 1) {
            Stream.of(ChangeColumn.SHARD, ChangeColumn.OFFSET)
                    .map(added -> added.nameIn(table))
                    .filter(name -> !columns.contains(name))
                    .forEach(columns::add);
        }
        connect();
        builder = new BatchBuilder(ArrowSchemas.of(wanted));
        batch = VectorSchemaRoot.create(ArrowSchemas.of(wanted), allocator);
    }

    @Override
    public VectorSchemaRoot batch() {
        return batch;
    }

    @Override
    public Poll poll(Duration maxWait) {
        if (closed) {
            throw new ForebayException(ErrorCode.CANCELLED, "The subscription is closed");
        }
        Subscription current = connect();
        if (current == null) {
            return Poll.END;
        }
        Poll found = current.poll(maxWait);
        boolean hasRows = found == Poll.BATCH && keep(current.batch());
        Position reached = current.position().orElseThrow();
        if (refusesNewShards && reached.offsets().size() > ends.length) {
            // Whoever dealt out the old shards would never read the new ones.
            throw new ForebayException(
                    ErrorCode.CONFLICT,
                    "Table %s has gained shards; submit the job again, from its last checkpoint"
                            .formatted(table.name()));
        }
        sourceShards.forEach(shard -> offsets[shard] = Math.min(ends[shard], reached.offset(shard)));
        if (hasRows) {
            return Poll.BATCH;
        }
        if (found == Poll.END) {
            follow = true;
            disconnect();
        }
        return unfinishedShards().isEmpty() ? Poll.END : Poll.IDLE;
    }

    @Override
    public Optional<Position> position() {
        return Optional.of(Position.of(table.id(), offsets));
    }

    @Override
    public void close() {
        closed = true;
        disconnect();
        batch.close();
    }

    /** The call for the shards that are not done; null if all are. */
    private @Nullable Subscription connect() {
        List<Integer> shards = unfinishedShards();
        if (source == null || !shards.equals(sourceShards)) {
            disconnect();
            sourceShards = shards;
            if (!shards.isEmpty()) {
                long end = shards.stream().mapToLong(shard -> ends[shard]).max().orElseThrow();
                Selection narrowed = new Selection(columns, selection.filters())
                        .where(new Filter(ChangeColumn.SHARD.nameIn(table), Filter.Operator.IN, List.copyOf(shards)));
                source = opener.open(
                        new Start.At(Position.of(table.id(), offsets)),
                        end == ShardRange.ENDLESS
                                ? narrowed
                                : narrowed.where(
                                        Filter.of(ChangeColumn.OFFSET.nameIn(table), Filter.Operator.LESS, end)),
                        follow || end == ShardRange.ENDLESS);
            }
        }
        return source;
    }

    private void disconnect() {
        if (source != null) {
            source.close();
            source = null;
        }
    }

    private List<Integer> unfinishedShards() {
        return IntStream.range(0, ends.length)
                .filter(shard -> offsets[shard] < ends[shard])
                .boxed()
                .toList();
    }

    /** False if no row is within its shard's range. */
    private boolean keep(VectorSchemaRoot received) {
        ColumnView[] views = ColumnView.of(received.getFieldVectors());
        Rows rows = Rows.range(0, received.getRowCount());
        int shard = columns.indexOf(ChangeColumn.SHARD.nameIn(table));
        int offset = columns.indexOf(ChangeColumn.OFFSET.nameIn(table));
        if (shard >= 0 && offset >= 0) {
            rows = rows.filter(row -> views[offset].getLong(row) < ends[(int) views[shard].getLong(row)]);
        }
        builder.add(views, rows);
        builder.buildInto(batch, allocator);
        return rows.count() > 0;
    }

    private static void check(TableDefinition table, List<ShardRange> ranges) {
        long shards = ranges.stream()
                .mapToInt(ShardRange::shard)
                .filter(shard -> shard < table.shards())
                .distinct()
                .count();
        if (ranges.isEmpty() || shards != ranges.size()) {
            throw new ForebayException(
                    ErrorCode.INVALID_ARGUMENT,
                    "Give one range each for some of the %d shards of table %s, not %s"
                            .formatted(table.shards(), table.name(), ranges));
        }
    }
}
