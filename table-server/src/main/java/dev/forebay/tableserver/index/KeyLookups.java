package dev.forebay.tableserver.index;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.forebay.model.batch.ByteRun;
import dev.forebay.model.batch.Cells;
import dev.forebay.model.batch.SortedBytes;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.Position;
import dev.forebay.model.value.KeyPrefix;
import dev.forebay.tableserver.read.Pin;
import dev.forebay.tableserver.shard.HostedTable;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Finds keys in one table: in its index and the few changes that the index lacks, or else in the lake and the log. The
 * table's end is taken after the index is read, so the answer is that of one moment even while the index moves on.
 */
public final class KeyLookups {
    /** Searching more changes takes longer than the index needs to catch up. */
    private static final long MOST_CHANGES_BEHIND = 50_000;

    /** A few keys are found among this many sooner than in the lake, so a busy machine's readers do not wait. */
    private static final long MOST_CHANGES_BEHIND_A_READ = 1_000_000;

    private static final Duration CATCH_UP = Duration.ofSeconds(1);

    /** A small table's index is there sooner than the lake would answer. */
    private static final Duration FIRST_WAIT = Duration.ofMillis(50);

    private static final long MOST_READ_BYTES = 64 << 20;

    private final HostedTable table;
    private final KeyedShape shape;
    private final @Nullable TableIndex index;
    private final KeyIndexes.Means means;
    private final LongAdder indexed;
    private final LongAdder unindexed;

    /** The state of each key that was asked for, at one position. */
    public record Found(List<KeyState> states, Position position) {}

    KeyLookups(
            HostedTable table,
            KeyedShape shape,
            @Nullable TableIndex index,
            KeyIndexes.Means means,
            LongAdder indexed,
            LongAdder unindexed) {
        this.table = table;
        this.shape = shape;
        this.index = index;
        this.means = means;
        this.indexed = indexed;
        this.unindexed = unindexed;
    }

    public KeyedShape shape() {
        return shape;
    }

    /** @param keys distinct, and each of the row at its place */
    public List<KeyState> statesOf(List<byte[]> keys, List<Cells> rows) {
        return find(keys, nth -> shape.primaryKeyOf(rows.get(nth)), false, false)
                .orElseThrow()
                .states;
    }

    /**
     * @param keys typed values of the look-up key
     * @param onlyIndexed whether to give nothing rather than read the lake
     */
    public Optional<Found> find(List<List<Object>> keys, boolean onlyIndexed) {
        Map<ByteBuffer, Integer> places = new HashMap<>(2 * keys.size());
        List<byte[]> distinct = new ArrayList<>();
        List<List<Object>> distinctValues = new ArrayList<>();
        int[] placeOfKey = new int[keys.size()];
        ByteRun scratch = new ByteRun();
        for (int nth = 0; nth < placeOfKey.length; nth++) {
            byte[] key = shape.addStartOfKey(keys.get(nth), scratch).take();
            Integer earlier = places.putIfAbsent(ByteBuffer.wrap(key), distinct.size());
            placeOfKey[nth] = earlier == null ? distinct.size() : earlier;
            if (earlier == null) {
                distinct.add(key);
                distinctValues.add(keys.get(nth));
            }
        }
        return find(distinct, nth -> shape.primaryKeyOf(distinctValues.get(nth)), onlyIndexed, true)
                .map(found -> distinct.size() == keys.size()
                        ? found
                        : new Found(
                                Arrays.stream(placeOfKey)
                                        .mapToObj(found.states::get)
                                        .toList(),
                                found.position));
    }

    /** The states of the first keys that have a row, in their order. Empty if the index cannot tell. */
    public Optional<Found> withPrefix(KeyPrefix typed) {
        ByteRun start = shape.addStartOfKey(typed.values(), new ByteRun());
        typed.text().ifPresent(text -> SortedBytes.addStartOfText(text.getBytes(UTF_8), start));
        byte[] prefix = start.take();
        byte[] from = typed.after()
                .map(key -> shape.addStartOfKey(key, start).add(0).take())
                .filter(next -> Arrays.compareUnsigned(next, prefix) > 0)
                .orElse(prefix);
        // Rows that have been deleted since the index had them can leave too few.
        for (int spare = 16; ; spare *= 8) {
            TableIndex.Ready ready = usable(false, MOST_CHANGES_BEHIND);
            int most = typed.limit() + spare;
            Optional<Range> range = ready == null
                    ? Optional.empty()
                    : unlessDamaged(ready, () -> Optional.of(readRange(ready, prefix, from, most)));
            if (range.isEmpty() || range.get().states.values().stream().anyMatch(KeyState::isInDoubt)) {
                return Optional.empty();
            }
            List<KeyState> live = range.get().states.values().stream()
                    .filter(state -> state.row() != null)
                    .limit(typed.limit())
                    .toList();
            if (live.size() == typed.limit() || range.get().isWhole) {
                indexed.add(live.size());
                return Optional.of(new Found(live, range.get().end));
            }
        }
    }

    private record Range(NavigableMap<byte[], KeyState> states, boolean isWhole, Position end) {}

    private Range readRange(TableIndex.Ready ready, byte[] prefix, byte[] from, int most) {
        NavigableMap<byte[], KeyState> states = new TreeMap<>(Arrays::compareUnsigned);
        long[] rowsAndBytes = new long[2];
        ready.store().scan(prefix, from, (key, value) -> {
            if (IndexFiles.isOfRow(key)) {
                KeyState state = KeyState.decode(value);
                states.put(key, state);
                rowsAndBytes[0] += state.row() == null ? 0 : 1;
                rowsAndBytes[1] += key.length + value.length;
            }
            if (rowsAndBytes[1] > MOST_READ_BYTES) {
                throw new ForebayException(
                        ErrorCode.LIMIT_EXCEEDED,
                        "A look-up by prefix reads %d MiB at most; ask for fewer rows"
                                .formatted(MOST_READ_BYTES >> 20));
            }
            return rowsAndBytes[0] < most;
        });
        boolean isWhole = rowsAndBytes[0] < most;
        ByteRun scratch = new ByteRun();
        Position end = table.end();
        followTail(ready, end, changes -> {
            for (int nth = 0; nth < changes.rows().count(); nth++) {
                int row = changes.rows().get(nth);
                Cells cells = changes.cellsOf(shape, row, scratch);
                byte[] key = shape.keyOf(cells, scratch);
                if (SortedBytes.startsWith(key, prefix)
                        && Arrays.compareUnsigned(key, from) >= 0
                        && (isWhole || Arrays.compareUnsigned(key, states.lastKey()) <= 0)) {
                    changes.applyTo(states.computeIfAbsent(key, absent -> new KeyState()), shape, row, cells);
                }
            }
        });
        return new Range(states, isWhole, end);
    }

    private Optional<Found> find(
            List<byte[]> keys, IntFunction<Cells> primaryKeys, boolean onlyIndexed, boolean isRead) {
        try (WantedKeys wanted =
                new WantedKeys(shape, keys, primaryKeys, means.sources().allocator())) {
            TableIndex.Ready ready = usable(!onlyIndexed, isRead ? MOST_CHANGES_BEHIND_A_READ : MOST_CHANGES_BEHIND);
            Optional<Found> found = ready == null
                    ? Optional.empty()
                    : unlessDamaged(
                            ready,
                            () -> inIndex(ready, wanted, isRead ? MOST_READ_BYTES : Long.MAX_VALUE, onlyIndexed));
            if (found.isPresent() || onlyIndexed) {
                indexed.add(found.isPresent() ? keys.size() : 0);
                return found;
            }
            try (Pin pin = means.pins().of(shape.table())) {
                wanted.readFrom(pin);
                unindexed.add(keys.size());
                return Optional.of(new Found(wanted.states(), pin.position()));
            }
        }
    }

    private Optional<Found> inIndex(TableIndex.Ready ready, WantedKeys wanted, long mostBytes, boolean mayDecline) {
        if (!wanted.startFrom(ready.store(), mostBytes)) {
            if (mayDecline) {
                return Optional.empty();
            }
            throw new ForebayException(
                    ErrorCode.LIMIT_EXCEEDED,
                    "A look-up reads %d MiB at most; ask for fewer keys".formatted(mostBytes >> 20));
        }
        Position end = table.end();
        IndexTail.follow(wanted, ready, end, table, shape, means.sources());
        table.checkOpen();
        table.checkSchemaIs(shape.table());
        for (KeyState state : wanted.states()) {
            if (state.isInDoubt()) {
                return Optional.empty();
            }
        }
        return Optional.of(new Found(wanted.states(), end));
    }

    private void followTail(TableIndex.Ready ready, Position end, Consumer<SomeChanges> reader) {
        for (int shard = 0; shard < end.offsets().size(); shard++) {
            if (ready.position().offset(shard) < end.offset(shard)) {
                SomeChanges.forEach(
                        means.sources()
                                .cursor(table, shard, ready.position().offset(shard), end.offset(shard))
                                .as(shape.table()),
                        reader);
            }
        }
        table.checkOpen();
        table.checkSchemaIs(shape.table());
    }

    private TableIndex.@Nullable Ready usable(boolean waitsForBuild, long mostBehind) {
        if (index == null) {
            return null;
        }
        TableIndex.Ready ready = index.ready();
        Position end = table.end();
        if (ready == null ? waitsForBuild : end.total() - ready.position().total() > mostBehind) {
            index.awaitNear(end, mostBehind, ready == null ? FIRST_WAIT : CATCH_UP);
            ready = index.ready();
        }
        return ready != null
                        && end.total() - ready.position().total() <= mostBehind
                        && (ready.shape().table().schemaVersion()
                                        == shape.table().schemaVersion()
                                || shape.reads(ready.shape().table().schemaVersion()))
                ? ready
                : null;
    }

    private <T> Optional<T> unlessDamaged(TableIndex.Ready ready, Supplier<Optional<T>> read) {
        try {
            return read.get();
        } catch (ForebayException failure) {
            table.checkOpen();
            if (index == null
                    || (failure.code() != ErrorCode.UNAVAILABLE && failure.code() != ErrorCode.POSITION_EXPIRED)) {
                throw failure;
            }
            if (failure.code() == ErrorCode.UNAVAILABLE) {
                index.distrust(ready);
            }
            return Optional.empty();
        }
    }
}
