package dev.forebay.client.split;

import dev.forebay.model.batch.BatchStream;
import dev.forebay.model.batch.Rows;
import dev.forebay.model.filter.Filter;
import dev.forebay.model.plan.FileRange;
import dev.forebay.model.plan.ReadRequest;
import dev.forebay.model.plan.ShardRange;
import dev.forebay.model.plan.Split;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.TableDefinition;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.arrow.memory.BufferAllocator;

/** Reads one split once, as rows or as an overlay. */
public final class SplitReader {
    private final Split split;
    private final ReadRequest request;
    private final TableDefinition table;
    private final SplitSources sources;
    private final BufferAllocator allocator;
    private final List<Filter> filters;
    /** The wanted columns, and those that are filtered. */
    private final List<Column> needed;

    public SplitReader(Split split, FileAccess files, OwnerReads owner, BufferAllocator allocator) {
        this.split = split;
        this.allocator = allocator;
        request = split.request();
        table = request.table();
        sources = new SplitSources(split, files, owner, allocator);
        filters = SplitRows.ownFilters(request);
        needed = union(
                request.wantedColumns(),
                filters.stream().map(filter -> table.column(filter.column())).toList());
    }

    public BatchStream rows() {
        if (split.kind() != Split.Kind.MERGED) {
            return new SplitRows(request, unmerged().iterator(), () -> {}, allocator);
        }
        NewerChanges newer = new NewerChanges(split, sources.newer(), allocator);
        return new SplitRows(request, new Stages(newer), newer::close, allocator);
    }

    public Overlay overlay() {
        FileRange base = split.sources().base();
        if (base == null) {
            return new Result(new BitSet(), rows());
        }
        if (split.kind() == Split.Kind.PLAIN) {
            return new Result(new BitSet(), new SplitRows(request, Collections.emptyIterator(), () -> {}, allocator));
        }
        try (NewerChanges newer = new NewerChanges(split, sources.newer(), allocator)) {
            // Rows of the row groups that are pruned are not merged, so they stay skipped.
            BitSet skipped = new BitSet();
            skipped.set(0, Math.toIntExact(base.rows()));
            List<Column> deciding = NewerChanges.decidingColumns(table);
            while (newer.nextPass()) {
                sources.stored(deciding, olderFilters()).orElseThrow().get().drain(piece -> {
                    Rows kept = newer.beneath(piece);
                    int first = (int) (piece.firstRow() - base.firstRow());
                    for (int nth = 0; nth < kept.count(); nth++) {
                        skipped.clear(first + kept.get(nth));
                    }
                });
                layRestOfBaseBeneath(newer);
            }
            return new Result(skipped, new SplitRows(request, standing(newer).iterator(), () -> {}, allocator));
        }
    }

    private List<Supplier<Pieces>> unmerged() {
        ShardRange changes = split.sources().changes();
        if (changes != null) {
            return List.of(() -> sources.changes(changes, needed, request.typedFilters()));
        }
        List<Supplier<Pieces>> all = new ArrayList<>();
        sources.stored(needed, filters).ifPresent(all::add);
        sources.newer().forEach(appended -> all.add(() -> appended.apply(needed)));
        return all;
    }

    /** The rows of the other splits of the base file can beat newer ones too. */
    private void layRestOfBaseBeneath(NewerChanges newer) {
        FileRange base = split.sources().base();
        if (olderCanWin() && base != null && base.firstRow() > 0) {
            sources.base(base, 0, base.firstRow(), NewerChanges.decidingColumns(table), olderFilters())
                    .drain(newer::beneath);
        }
    }

    private List<Supplier<Pieces>> standing(NewerChanges newer) {
        return split.sources().givesNewer() ? newer.standing(needed) : List.of();
    }

    /** An older row that fails a filter may still beat a newer one that passes, unless the filter is on the key. */
    private List<Filter> olderFilters() {
        return filters.stream()
                .filter(filter -> !olderCanWin() || table.mergeKey().contains(table.column(filter.column())))
                .toList();
    }

    /** Whether an older row can keep this split from giving a newer one. */
    private boolean olderCanWin() {
        return split.sources().givesNewer() && table.orderingColumn().isPresent();
    }

    private static List<Column> union(List<Column> columns, List<Column> more) {
        return Stream.concat(columns.stream(), more.stream()).distinct().toList();
    }

    private record Result(BitSet skipped, BatchStream newerRows) implements Overlay {
        @Override
        public void close() {
            newerRows.close();
        }
    }

    /** The older rows of each pass, and then the newer ones, which are not known until the older have been read. */
    private final class Stages implements Iterator<Supplier<Pieces>> {
        private final NewerChanges newer;
        private Iterator<Supplier<Pieces>> present = Collections.emptyIterator();
        private boolean inPass;
        private boolean merged;

        Stages(NewerChanges newer) {
            this.newer = newer;
        }

        @Override
        public boolean hasNext() {
            while (!present.hasNext() && !merged) {
                if (inPass) {
                    layRestOfBaseBeneath(newer);
                }
                inPass = newer.nextPass();
                merged = !inPass;
                present = (merged ? standing(newer) : older()).iterator();
            }
            return present.hasNext();
        }

        @Override
        public Supplier<Pieces> next() {
            return present.next();
        }

        private List<Supplier<Pieces>> older() {
            return sources.stored(union(needed, NewerChanges.decidingColumns(table)), olderFilters()).stream()
                    .<Supplier<Pieces>>map(stored -> () -> stored.get().narrowed(newer::beneath))
                    .toList();
        }
    }
}
