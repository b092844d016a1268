package dev.forebay.sql.view.flow;

import dev.forebay.model.batch.BatchStream;
import dev.forebay.model.batch.ByteRun;
import dev.forebay.model.batch.CellValues;
import dev.forebay.model.batch.Cells;
import dev.forebay.model.batch.ColumnView;
import dev.forebay.model.batch.RowPacker;
import dev.forebay.model.table.ColumnType;
import dev.forebay.sql.duckdb.Literals;
import dev.forebay.sql.duckdb.Session;
import dev.forebay.sql.view.plan.Step;
import dev.forebay.sql.view.plan.Var;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import org.apache.arrow.vector.VectorSchemaRoot;

/** A run of filters and computed columns, as one query of DuckDB's. That gets only the columns that they read. */
final class Evaluation implements Operator {
    private static final Var PLACE = new Var("_forebay_place", ColumnType.Scalar.INTEGER, "INTEGER");
    private static final int BATCH_BYTES = 2 << 20;

    private final Flow.Means means;
    private final Output output;
    private final Places input;
    private final List<Step> layers = new ArrayList<>();
    private final Places sent;
    private final Places computed;
    private final int[] sentCells;

    /** For each wanted var, its place among the computed ones, or else among the input's. */
    private final int[] ofComputed;

    private final int[] ofInput;
    private final ByteRun scratch = new ByteRun();

    /** @param steps each a filter or a computed column, the last to be applied first */
    Evaluation(List<Step> steps, List<Var> wanted, Operator next, Flow.Means means) {
        this.means = means;
        output = new Output(next);
        Set<Var> needed = new LinkedHashSet<>(wanted);
        Set<Var> read = new LinkedHashSet<>();
        List<Var> targets = new ArrayList<>();
        for (Step step : steps) {
            Step.Expression expression =
                    step instanceof Step.Filter filter ? filter.condition() : ((Step.Compute) step).value();
            if (step instanceof Step.Compute compute) {
                if (!needed.remove(compute.target())) {
                    continue;
                }
                read.remove(compute.target());
                targets.add(compute.target());
            }
            layers.add(0, step);
            // The order of a set is no part of the state's layout.
            List<Var> reads = expression.reads().stream()
                    .sorted(Comparator.comparing(Var::name))
                    .toList();
            needed.addAll(reads);
            read.addAll(reads);
        }
        input = Places.having(needed);
        sent = Places.having(List.of(PLACE), read);
        computed = Places.having(
                List.of(PLACE), targets.stream().filter(wanted::contains).toList());
        sentCells = input.of(List.copyOf(read));
        ofComputed = computed.of(wanted);
        ofInput = input.of(wanted);
    }

    List<Var> inputVars() {
        return input.vars();
    }

    boolean hasWork() {
        return !layers.isEmpty();
    }

    @Override
    public void accept(List<Cells> removed, List<Cells> added) {
        int count = removed.size() + added.size();
        IntFunction<Cells> rows =
                place -> place < removed.size() ? removed.get(place) : added.get(place - removed.size());
        Cells[] results = new Cells[count];
        try (Session session = means.sessions().get();
                VectorSchemaRoot batch = VectorSchemaRoot.create(computed.schema(), means.allocator())) {
            Session.Cursor cursor = session.open(sql(session.register(sent.schema(), () -> new Sent(rows, count))));
            while (cursor.next(batch)) {
                ColumnView[] values = ColumnView.of(batch.getFieldVectors());
                for (int row = 0; row < batch.getRowCount(); row++) {
                    int place = (int) values[0].getLong(row);
                    results[place] = resultOf(rows.apply(place), values, row);
                }
            }
        }
        for (int place = 0; place < count; place++) {
            if (results[place] != null) {
                output.give(results[place], place >= removed.size());
            }
        }
        output.finish();
    }

    private Cells resultOf(Cells given, ColumnView[] values, int row) {
        scratch.clear();
        for (int cell = 0; cell < ofComputed.length; cell++) {
            if (ofComputed[cell] >= 0) {
                Cells.encode(values[ofComputed[cell]], row, scratch);
            } else {
                given.copy(ofInput[cell], scratch);
            }
        }
        return new Cells(scratch.take());
    }

    private String sql(String stream) {
        StringBuilder sql = new StringBuilder(sent.vars().stream()
                .map(var -> var.declaredAs(var.name()))
                .collect(Collectors.joining(", ", "WITH layer0 AS (SELECT ", " FROM " + stream + ")")));
        for (int nth = 0; nth < layers.size(); nth++) {
            String layer = layers.get(nth) instanceof Step.Compute compute
                    ? "SELECT *, %s FROM layer%d"
                            .formatted(
                                    compute.target().declaredAs(compute.value().sql()), nth)
                    : "FROM layer%d WHERE %s"
                            .formatted(
                                    nth,
                                    ((Step.Filter) layers.get(nth)).condition().sql());
            sql.append(", layer%d AS NOT MATERIALIZED (%s)".formatted(nth + 1, layer));
        }
        return computed.vars().stream()
                .map(var -> Literals.cast(var.name(), var.type()))
                .collect(Collectors.joining(", ", sql + " SELECT ", " FROM layer" + layers.size()));
    }

    /** The cells that the expressions read, behind each row's place. */
    private final class Sent implements BatchStream {
        private final IntFunction<Cells> rows;
        private final int count;
        private final VectorSchemaRoot root = VectorSchemaRoot.create(sent.schema(), means.allocator());
        private final RowPacker packer = new RowPacker(sent.layouts());
        private final ByteRun cells = new ByteRun();
        private int next;

        Sent(IntFunction<Cells> rows, int count) {
            this.rows = rows;
            this.count = count;
        }

        @Override
        public VectorSchemaRoot batch() {
            return root;
        }

        @Override
        public boolean next() {
            for (; next < count && packer.bytes() < BATCH_BYTES; next++) {
                cells.clear();
                CellValues.addLong(next, Integer.BYTES, cells);
                rows.apply(next).copy(sentCells, cells);
                packer.add(new Cells(cells.array(), 0, cells.length()));
            }
            int packed = packer.rows();
            packer.packInto(root.getFieldVectors(), means.allocator());
            root.setRowCount(packed);
            return packed > 0;
        }

        @Override
        public void close() {
            root.close();
        }
    }
}
