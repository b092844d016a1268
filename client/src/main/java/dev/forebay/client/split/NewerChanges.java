package dev.forebay.client.split;

import static java.util.Objects.requireNonNull;

import dev.forebay.model.batch.Rows;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.plan.ReadRequest;
import dev.forebay.model.plan.Sources;
import dev.forebay.model.plan.Split;
import dev.forebay.model.plan.StoredFile;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.TableDefinition;
import java.util.ArrayDeque;
import java.util.BitSet;
import java.util.Deque;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.arrow.memory.BufferAllocator;
import org.jspecify.annotations.Nullable;

/**
 * A file group's tombstones, logs and unflushed changes, laid over its base rows. Only their keys and ordering values are
 * held, and where those are too many, a slice of the keys in each of several passes. The rows that stand in the end are
 * found by their indexes, in a last reading.
 */
final class NewerChanges implements AutoCloseable {
    private final ReadRequest request;
    private final List<Function<List<Column>, Pieces>> sources;
    private final BufferAllocator allocator;
    private final long changes;
    private final Deque<KeySlice> slices = new ArrayDeque<>(List.of(new KeySlice(0, 0)));
    private final List<BitSet> standing;
    private @Nullable MergePass pass;

    /** @param sources from the oldest on */
    NewerChanges(Split split, List<Function<List<Column>, Pieces>> sources, BufferAllocator allocator) {
        this.sources = sources;
        this.allocator = allocator;
        request = split.request();
        Sources.Unflushed unflushed = split.sources().unflushed();
        changes = Stream.concat(Stream.ofNullable(split.sources().tombstones()), split.sources().logs().stream())
                        .mapToLong(StoredFile::rows)
                        .sum()
                + (unflushed == null ? 0 : unflushed.size().rows());
        standing = sources.stream().map(source -> new BitSet()).toList();
    }

    static List<Column> decidingColumns(TableDefinition table) {
        return Stream.concat(table.mergeKey().stream(), table.orderingColumn().stream())
                .distinct()
                .toList();
    }

    /** Ends the present pass, and begins the next. False if every key has had one. */
    boolean nextPass() {
        if (pass != null) {
            pass.markStanding(standing);
            close();
        }
        while (!slices.isEmpty()) {
            KeySlice slice = slices.removeFirst();
            if ((changes >> slice.bits()) * MergePass.BYTES_PER_CHANGE <= request.mergeBytes() && hold(slice)) {
                return true;
            }
            close();
            if (slice.bits() == KeySlice.MOST_BITS) {
                throw tooMany();
            }
            slice.halves().forEach(slices::addFirst);
        }
        return false;
    }

    /** Those of an older piece's rows that belong to this pass, and stand. The changes that they beat are not given. */
    Rows beneath(Piece older) {
        return requireNonNull(pass).beneath(older);
    }

    /** The rows that stand. In each pass, every older row that could beat one must have been {@link #beneath}. */
    List<Supplier<Pieces>> standing(List<Column> columns) {
        return IntStream.range(0, sources.size())
                .filter(source -> !standing.get(source).isEmpty())
                .mapToObj(source -> standingOf(source, columns))
                .toList();
    }

    @Override
    public void close() {
        if (pass != null) {
            pass.close();
            pass = null;
        }
    }

    /** False if the slice has too many changes. */
    private boolean hold(KeySlice slice) {
        MergePass begun = new MergePass(request, slice, changes >> slice.bits(), allocator);
        pass = begun;
        for (int source = 0; source < sources.size(); source++) {
            try (Pieces pieces = sources.get(source).apply(decidingColumns(request.table()))) {
                for (Piece piece = pieces.next(); piece != null; piece = pieces.next()) {
                    if (!begun.add(source, piece)) {
                        return false;
                    }
                }
            }
        }
        return true;
    }

    private Supplier<Pieces> standingOf(int source, List<Column> columns) {
        BitSet indexes = standing.get(source);
        return () -> sources.get(source)
                .apply(columns)
                .narrowed(piece -> piece.rows().filter(row -> indexes.get((int) piece.firstRow() + row)));
    }

    private ForebayException tooMany() {
        return new ForebayException(
                ErrorCode.LIMIT_EXCEEDED,
                "A file group of table %s has %d changes that are not compacted, which cannot be merged in %d bytes; flush and compact the table"
                        .formatted(request.table().name(), changes, request.mergeBytes()));
    }
}
