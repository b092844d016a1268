package dev.forebay.lake.read;

import static java.util.Objects.requireNonNull;

import dev.forebay.lake.LakeScan;
import dev.forebay.lake.duckdb.FilterSql;
import dev.forebay.lake.duckdb.SqlText;
import dev.forebay.lake.duckdb.TypeForm;
import dev.forebay.lake.layout.FileGroup;
import dev.forebay.lake.layout.TableContext;
import dev.forebay.lake.layout.TableState;
import dev.forebay.lake.merge.Changes;
import dev.forebay.lake.merge.GroupReader;
import dev.forebay.lake.merge.MergeSql;
import dev.forebay.lake.merge.RowIds;
import dev.forebay.lake.merge.RowRemoval;
import dev.forebay.model.filter.Filter;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.Names;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The file groups that pruning kept. A log file is taken out of its envelope when the first SQL needs it. */
final class HudiScan implements LakeScan {
    private final TableContext context;
    private final List<FileGroup> groups;
    private final List<Filter> filters;
    private final Pruning pruning;
    private final GroupReader reader;
    private final Runnable unpin;
    private boolean closed;

    HudiScan(TableContext context, TableState state, List<FileGroup> groups, List<Filter> filters, Runnable unpin) {
        this.context = context;
        this.groups = groups;
        this.filters = filters;
        this.unpin = unpin;
        reader = new GroupReader(context);
        Collection<FileGroup> all = state.groups().values();
        pruning =
                new Pruning(partitions(groups), partitions(all), groups.size(), all.size(), files(groups), files(all));
    }

    @Override
    public synchronized String sql(List<Column> columns, Optional<FreshRelation> fresh) {
        List<Changes> parts = context.gate()
                .call(
                        "read",
                        () -> context.table().isKeyed() ? parts(fresh.map(HudiScan::changesOf)) : appended(fresh));
        if (parts.isEmpty()) {
            parts = List.of(Changes.none());
        }
        String outputs = columns.stream()
                .map(column -> TypeForm.STORED.convert(
                                "live." + SqlText.name(RowIds.resolve(column)), column.type(), TypeForm.SQL)
                        + " AS " + Names.quote(column.name()))
                .collect(Collectors.joining(", "));
        return "SELECT %s FROM (%s) AS live"
                .formatted(
                        columns.isEmpty() ? "true AS present" : outputs,
                        Changes.union(parts)
                                .select(columns.stream()
                                        .map(RowIds::resolve)
                                        .distinct()
                                        .toList()));
    }

    @Override
    public Pruning pruning() {
        return pruning;
    }

    @Override
    public synchronized void close() {
        if (!closed) {
            closed = true;
            reader.close();
            unpin.run();
        }
    }

    private List<Changes> appended(Optional<FreshRelation> fresh) throws IOException {
        List<Changes> parts = new ArrayList<>(reader.bases(groups).stream().toList());
        if (fresh.isEmpty()) {
            return parts;
        }
        Changes changes = changesOf(fresh.get());
        if (!fresh.get().removesRows()) {
            parts.add(changes);
            return parts;
        }
        parts.add(changes.rows());
        return List.of(RowRemoval.without(context.table(), Changes.union(parts), changes.deletes()));
    }

    /** Base files with nothing newer are read as they are, and the rest through one merge. */
    private List<Changes> parts(Optional<Changes> fresh) throws IOException {

        Map<Boolean, List<FileGroup>> byNeed = groups.stream()
                .collect(Collectors.partitioningBy(
                        group -> fresh.isPresent() || !group.logs().isEmpty()));
        List<Changes> parts = new ArrayList<>();
        reader.bases(requireNonNull(byNeed.get(false))).ifPresent(parts::add);
        List<FileGroup> merged = requireNonNull(byNeed.get(true));
        List<Changes> newer = Stream.concat(reader.logs(merged).stream(), fresh.stream())
                .map(this::ofWantedKeys)
                .toList();
        if (!newer.isEmpty()) {
            parts.add(new MergeSql(context.table())
                    .liveRows(
                            reader.bases(merged).map(this::ofWantedKeys),
                            newer,
                            reader.tombstones(merged).map(this::ofWantedKeys)));
        }
        return parts;
    }

    /** DuckDB would push a filter on the key to only one side of the merge, and hash every key of the other. */
    private Changes ofWantedKeys(Changes changes) {
        Changes narrowed = changes;
        for (Filter filter : filters) {
            Column column = context.table().column(filter.column());
            if (context.table().primaryKey().contains(column)) {
                Optional<String> condition = FilterSql.of(column, filter);
                if (condition.isPresent()) {
                    narrowed = narrowed.where(condition.get(), List.of(column));
                }
            }
        }
        return narrowed;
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
