package dev.forebay.lake.read;

import dev.forebay.lake.LakeScan;
import dev.forebay.lake.duckdb.SqlText;
import dev.forebay.lake.duckdb.TypeForm;
import dev.forebay.lake.index.IndexFolder;
import dev.forebay.lake.index.IndexSearch;
import dev.forebay.lake.layout.FileGroup;
import dev.forebay.lake.layout.TableContext;
import dev.forebay.lake.layout.TableState;
import dev.forebay.lake.merge.Changes;
import dev.forebay.lake.merge.GroupReader;
import dev.forebay.lake.merge.RowIds;
import dev.forebay.lake.merge.RowRemoval;
import dev.forebay.model.filter.Filter;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.Names;
import java.io.IOException;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/** The file groups that pruning kept. A log file is taken out of its envelope when the first SQL needs it. */
final class HudiScan implements LakeScan {
    private final TableContext context;
    private final List<FileGroup> groups;
    private final List<Filter> filters;
    private final Collection<FileGroup> all;
    private final IndexSearch search;
    private final GroupReader reader;
    private final Runnable unpin;
    private boolean unitesMerges;
    private boolean closed;

    HudiScan(
            TableContext context,
            TableState state,
            List<FileGroup> groups,
            List<Filter> filters,
            IndexFolder indexes,
            Runnable unpin) {
        this.context = context;
        this.groups = groups;
        this.filters = filters;
        this.unpin = unpin;
        reader = new GroupReader(context);
        all = state.groups().values();
        search = new IndexSearch(context, indexes, filters);
    }

    @Override
    public synchronized String sql(List<Column> columns, Optional<FreshRelation> fresh) {
        Changes live = context.gate().call("read", () -> {
            IndexedBases indexed = indexed(columns.stream().map(RowIds::resolve).noneMatch(RowIds.ID::equals));
            return context.table().isKeyed() ? merged(fresh, indexed) : appended(fresh, indexed);
        });
        String outputs = columns.stream()
                .map(column -> TypeForm.STORED.convert(
                                "live." + SqlText.name(RowIds.resolve(column)), column.type(), TypeForm.SQL)
                        + " AS " + Names.quote(column.name()))
                .collect(Collectors.joining(", "));
        return "SELECT %s FROM (%s) AS live"
                .formatted(
                        columns.isEmpty() ? "true AS present" : outputs,
                        live.select(
                                columns.stream().map(RowIds::resolve).distinct().toList()));
    }

    @Override
    public synchronized boolean unitesMerges() {
        return unitesMerges;
    }

    @Override
    public synchronized Pruning pruning() {
        return new Pruning(
                partitions(groups),
                partitions(all),
                groups.size(),
                all.size(),
                files(groups),
                files(all),
                context.gate().call("read", () -> indexed(true).use()).orElse(null));
    }

    @Override
    public synchronized void close() {
        if (!closed) {
            closed = true;
            reader.close();
            unpin.run();
        }
    }

    private IndexedBases indexed(boolean takesBlocks) throws IOException {
        return new IndexedBases(context.table(), reader, search, groups, takesBlocks);
    }

    private Changes merged(Optional<FreshRelation> fresh, IndexedBases indexed) throws IOException {
        ScanMerge merge = new ScanMerge(context.table(), reader, filters);
        Changes live;
        if (indexed.isSelective()) {
            live = merge.passingRows(groups, indexed, fresh, fresh.map(HudiScan::changesOf));
        } else {
            live = fresh.isEmpty()
                    ? merge.liveRows(groups)
                    : merge.liveRows(groups, fresh.get(), changesOf(fresh.get()));
        }
        unitesMerges |= merge.merges() > 1;
        return live;
    }

    private Changes appended(Optional<FreshRelation> fresh, IndexedBases indexed) throws IOException {
        Optional<Changes> stored = indexed.isSelective() ? indexed.rowsOf(groups) : reader.bases(groups);
        Optional<Changes> changes = fresh.map(HudiScan::changesOf);
        if (fresh.isEmpty() || !fresh.get().removesRows()) {
            return GroupReader.union(List.of(stored, changes)).orElseGet(Changes::none);
        }
        Changes added =
                GroupReader.union(List.of(stored, changes.map(Changes::rows))).orElseThrow();
        return RowRemoval.without(context.table(), added, changes.orElseThrow().deletes());
    }

    private static Changes changesOf(FreshRelation fresh) {
        return columns -> Changes.fromArrow(
                        "%s AS fresh(%s)".formatted(fresh.relation().apply(columns), Changes.outputs(columns)))
                .select(columns);
    }

    private static int partitions(Collection<FileGroup> groups) {
        return (int) groups.stream()
                .map(group -> group.id().partitionPath())
                .distinct()
                .count();
    }

    private static int files(Collection<FileGroup> groups) {
        return groups.stream().mapToInt(group -> group.files().size()).sum();
    }
}
