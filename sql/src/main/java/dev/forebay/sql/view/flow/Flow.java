package dev.forebay.sql.view.flow;

import dev.forebay.model.batch.ColumnView;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.filter.Selection;
import dev.forebay.model.service.Start;
import dev.forebay.model.service.Subscription;
import dev.forebay.model.service.TableReads;
import dev.forebay.model.table.ChangeColumn;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.Position;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.sql.duckdb.Session;
import dev.forebay.sql.view.plan.Step;
import dev.forebay.sql.view.plan.Var;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.util.MemoryUtil;
import org.apache.arrow.vector.BitVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.jspecify.annotations.Nullable;

/** A view's operators, wired from its plan, and fed with its sources' changes one source at a time. */
public final class Flow {
    /** The rows of a larger chunk outlive the young collections, which then take most of the time. */
    private static final int CHUNK_ROWS = 2048;

    private static final int CHUNK_BYTES = 8 << 20;
    private static final Duration POLL = Duration.ofMillis(200);

    private final FlowState state;
    private final Means means;
    private final List<Inlet> inlets = new ArrayList<>();
    private final List<Aggregation> aggregations = new ArrayList<>();
    private final List<Position> positions = new ArrayList<>();

    /** @param check throws once the work is to stop */
    public record Means(TableReads reads, Supplier<Session> sessions, Runnable check, BufferAllocator allocator) {}

    private record Inlet(TableDefinition table, SourceRows rows) {}

    /** One reference to a table, and the columns that are read of it. */
    public record Reading(TableDefinition table, List<Column> columns) {}

    public Flow(Step.Relation plan, Operator result, FlowState state, Means means) {
        this.state = state;
        this.means = means;
        wire(plan.step(), plan.columns(), result);
    }

    public List<Reading> readings() {
        return inlets.stream()
                .map(inlet -> new Reading(inlet.table, inlet.rows.columns()))
                .toList();
    }

    /** One for each reading. */
    public List<Position> positions() {
        return List.copyOf(positions);
    }

    /** From an empty state: takes in a snapshot of each source. */
    public void fill() {
        aggregations.forEach(Aggregation::start);
        List<Position> reached = new ArrayList<>();
        for (Inlet inlet : inlets) {
            try (Subscription snapshot = inlet.rows.needsTombstones()
                    ? means.reads.withTombstones(inlet.table, inlet.rows.columns())
                    : subscribe(inlet, Start.Named.SNAPSHOT)) {
                reached.add(read(inlet, snapshot, null));
            }
        }
        positions.addAll(reached);
        state.reached(positions);
    }

    /** From a state that stands for some positions: takes in the changes up to exactly some later ones. */
    public void resume(List<Position> from, List<Position> to) {
        positions.addAll(from);
        for (int nth = 0; nth < inlets.size(); nth++) {
            if (!from.get(nth).equals(to.get(nth))) {
                follow(nth, to.get(nth));
            }
        }
    }

    /** Takes in the changes that one reading's table has now, whose atomic writes are whole. */
    public void advance(int reading) {
        follow(reading, null);
    }

    private void follow(int reading, @Nullable Position limit) {
        Inlet inlet = inlets.get(reading);
        try (Subscription changes = subscribe(inlet, new Start.At(positions.get(reading)))) {
            read(inlet, changes, limit);
        }
    }

    private Subscription subscribe(Inlet inlet, Start start) {
        List<String> names = Stream.concat(
                        inlet.rows.columns().stream().map(Column::name),
                        Stream.of(ChangeColumn.OP, ChangeColumn.SHARD, ChangeColumn.OFFSET)
                                .map(added -> added.nameIn(inlet.table)))
                .toList();
        return means.reads.subscribe(inlet.table, start, new Selection(names, List.of()), false);
    }

    private Position read(Inlet inlet, Subscription changes, @Nullable Position limit) {
        // A snapshot's rows have no offsets.
        long[] taken =
                positions.isEmpty() ? null : positions.get(indexOf(inlet)).toArray();
        while (true) {
            means.check.run();
            Subscription.Poll found = changes.poll(POLL);
            if (found == Subscription.Poll.BATCH) {
                take(inlet, changes.batch(), limit, taken);
            }
            Optional<Position> reached =
                    changes.position().map(position -> limit == null ? position : earlier(position, limit));
            boolean ends = found == Subscription.Poll.END || (limit != null && reached.equals(Optional.of(limit)));
            if (ends) {
                push(inlet, reached.orElseThrow(), true);
                if (limit != null && !reached.orElseThrow().equals(limit)) {
                    throw Bag.outOfStep();
                }
                return reached.orElseThrow();
            }
        }
    }

    /** A row on which the query fails may have been corrected in changes that are yet to be read. A snapshot will tell. */
    private void push(Inlet inlet, @Nullable Position reached, boolean isLast) {
        try {
            inlet.rows.push();
            if (reached != null && !positions.isEmpty()) {
                positions.set(indexOf(inlet), reached);
                state.reached(positions);
            }
        } catch (ForebayException failure) {
            throw isLast || positions.isEmpty() || failure.code() != ErrorCode.QUERY_FAILED
                    ? failure
                    : new ForebayException(ErrorCode.CORRUPT_DATA, failure.getMessage(), failure);
        }
    }

    private int indexOf(Inlet inlet) {
        return inlets.stream().map(Inlet::rows).toList().indexOf(inlet.rows);
    }

    private void take(Inlet inlet, VectorSchemaRoot batch, @Nullable Position limit, long @Nullable [] taken) {
        SourceRows rows = inlet.rows;
        ColumnView[] columns = ColumnView.of(batch.getFieldVectors());
        int width = rows.columns().size();
        boolean isFlag = batch.getVector(width) instanceof BitVector;
        for (int row = 0; row < batch.getRowCount(); row++) {
            if (limit == null
                    || columns[width + 2].getLong(row) < limit.offset((int) columns[width + 1].getLong(row))) {
                if (rows.count() >= CHUNK_ROWS || rows.bytes() >= CHUNK_BYTES) {
                    push(inlet, taken == null ? null : Position.of(inlet.table.id(), taken.clone()), false);
                }
                rows.add(columns, row, isFlag ? columns[width].getBoolean(row) : removes(columns[width], row));
                if (taken != null) {
                    taken[(int) columns[width + 1].getLong(row)] = columns[width + 2].getLong(row) + 1;
                }
            }
        }
    }

    private static boolean removes(ColumnView operations, int row) {
        return operations.length(row) == ChangeColumn.UPDATE_BEFORE.length()
                || MemoryUtil.getByte(operations.bytesAddress(row)) == ChangeColumn.DELETE.charAt(0);
    }

    private static Position earlier(Position position, Position limit) {
        long[] offsets = limit.toArray();
        for (int shard = 0; shard < offsets.length; shard++) {
            offsets[shard] = Math.min(offsets[shard], position.offset(shard));
        }
        return Position.of(limit.table(), offsets);
    }

    private void wire(Step step, List<Var> wanted, Operator next) {
        if (step instanceof Step.Scan scan) {
            List<Column> needed = wanted.stream()
                    .map(var -> scan.columns().get(scan.vars().indexOf(var)))
                    .toList();
            inlets.add(new Inlet(scan.table(), new SourceRows(scan.table(), needed, next, state, means.reads)));
        } else if (step instanceof Step.Join join) {
            Joining joining = new Joining(join, wanted, next, state);
            // Filled first, the right side spares each left row of an outer join its time without a partner.
            wire(join.right(), joining.right().inputVars(), joining.right());
            wire(join.left(), joining.left().inputVars(), joining.left());
        } else if (step instanceof Step.Group group) {
            Aggregation aggregation = new Aggregation(group, wanted, next, state);
            aggregations.add(aggregation);
            wire(group.input(), aggregation.inputVars(), aggregation);
        } else if (step instanceof Step.Union union) {
            for (Step.Relation side : union.sides()) {
                wire(
                        side.step(),
                        wanted.stream()
                                .map(var -> side.columns().get(union.vars().indexOf(var)))
                                .toList(),
                        next);
            }
        } else {
            List<Step> layers = new ArrayList<>();
            Step below = step;
            while (below instanceof Step.Compute || below instanceof Step.Filter) {
                layers.add(below);
                below = below instanceof Step.Compute compute ? compute.input() : ((Step.Filter) below).input();
            }
            Evaluation evaluation = new Evaluation(layers, wanted, next, means);
            wire(
                    below,
                    evaluation.hasWork() ? evaluation.inputVars() : wanted,
                    evaluation.hasWork() ? evaluation : next);
        }
    }
}
