package dev.forebay.sql.statement;

import dev.forebay.lake.LakeScan;
import dev.forebay.model.batch.BatchStream;
import dev.forebay.model.filter.Filter;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.ColumnType.Scalar;
import dev.forebay.model.value.Values;
import dev.forebay.sql.duckdb.Literals;
import dev.forebay.sql.query.Cut;
import dev.forebay.sql.query.Input;
import dev.forebay.sql.query.KeyedInput;
import dev.forebay.sql.query.ListedRows;
import dev.forebay.sql.query.PlannedQuery;
import dev.forebay.sql.query.TableSource;
import dev.forebay.sql.query.TableSources;
import dev.forebay.sql.query.TableView;
import dev.forebay.sql.syntax.ResultColumn;
import dev.forebay.tableserver.PinnedTable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.arrow.memory.BufferAllocator;

/** Answers EXPLAIN: for each relation of a query, how much of it would be read. */
public final class Explanation {
    public static final List<ResultColumn> COLUMNS = List.of(
            new ResultColumn("relation", Scalar.VARCHAR),
            new ResultColumn("item", Scalar.VARCHAR),
            new ResultColumn("read", Scalar.BIGINT),
            new ResultColumn("total", Scalar.BIGINT),
            new ResultColumn("detail", Scalar.VARCHAR));

    private final List<List<?>> rows = new ArrayList<>();

    private Explanation() {}

    public static BatchStream of(PlannedQuery query, TableSources sources, BufferAllocator allocator) {
        Explanation explanation = new Explanation();
        try (Cut cut = new Cut(sources, query.inputs())) {
            for (Input input : query.inputs()) {
                explanation.addDemand(input);
                if (input.relation() instanceof TableView view && view.kind() == TableView.Kind.SNAPSHOT) {
                    explanation.addPruning(input, cut.of(view));
                }
            }
        }
        return new ListedRows(COLUMNS, explanation.rows, allocator);
    }

    private void addDemand(Input input) {
        String relation = input.relation().toString();
        String names = input.columns().stream().map(Column::name).collect(Collectors.joining(", "));
        rows.add(List.of(
                relation,
                "columns",
                input.columns().size(),
                input.relation().columns().size(),
                names));
        for (Filter filter : input.filters()) {
            rows.add(Arrays.asList(relation, "filter", null, null, describe(filter)));
        }
        KeyedInput.of(input)
                .ifPresent(keyed -> rows.add(Arrays.asList(
                        relation,
                        "key index",
                        keyed.keys().size(),
                        null,
                        (keyed.areWhole() ? "by key" : "by key prefix")
                                + ", in place of the scan once the index is built")));
    }

    private void addPruning(Input input, TableSource source) {
        TableSource.Pruning pruning = source.pruning(input.filters());
        LakeScan.Pruning lake = pruning.lake();
        addCount(input, "partitions", lake.partitionsRead(), lake.partitions());
        addCount(input, "file groups", lake.fileGroupsRead(), lake.fileGroups());
        addCount(input, "files", lake.filesRead(), lake.files());
        LakeScan.IndexUse index = lake.index();
        if (index != null) {
            String detail = "%s, built for %d of %d base files"
                    .formatted(String.join(", ", index.names()), index.filesIndexed(), index.files());
            rows.add(List.of(input.relation().toString(), "index", index.rowsRead(), index.rows(), detail));
        }
        PinnedTable.FreshPruning fresh = pruning.fresh();
        addCount(input, "shards", fresh.shardsRead(), fresh.shards());
        addCount(input, "blocks", fresh.blocksRead(), fresh.blocks());
    }

    private void addCount(Input input, String item, int read, int total) {
        rows.add(List.of(input.relation().toString(), item, read, total, (total - read) + " pruned"));
    }

    private static String describe(Filter filter) {
        String values = filter.values().stream().map(Values::toText).collect(Collectors.joining(", "));
        String operands = filter.operator() == Filter.Operator.IN ? "(" + values + ")" : values;
        return (filter.column() + " " + Literals.operator(filter.operator()) + " " + operands).strip();
    }
}
