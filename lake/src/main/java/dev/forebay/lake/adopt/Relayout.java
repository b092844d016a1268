package dev.forebay.lake.adopt;

import dev.forebay.lake.DataFile;
import dev.forebay.lake.LakeEdit;
import dev.forebay.lake.LakeTable;
import dev.forebay.lake.Rewrite;
import dev.forebay.model.batch.BatchBuilder;
import dev.forebay.model.batch.BatchStream;
import dev.forebay.model.batch.ColumnView;
import dev.forebay.model.batch.Rows;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.key.RecordKeys;
import dev.forebay.model.service.Cancellation;
import dev.forebay.model.table.Position;
import dev.forebay.model.table.TableDefinition;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.BigIntVector;
import org.apache.arrow.vector.VectorLoader;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.VectorUnloader;
import org.apache.arrow.vector.ipc.message.ArrowRecordBatch;
import org.apache.arrow.vector.types.pojo.Schema;

/** Copies an adopted table's rows into one flush of a new table, by way of a bounded buffer. */
final class Relayout implements AutoCloseable {
    private static final long BUFFER_BYTES = 32L << 20;

    private final Adoption adoption;
    private final TableDefinition table;
    private final LakeTable target;
    private final BufferAllocator allocator;
    private final RowPlaces places;
    private final Map<Place, Buffer> buffers = new LinkedHashMap<>();
    private final List<DataFile> written = new ArrayList<>();
    private long bufferedBytes;
    private long copiedRows;

    private record Place(String partitionPath, int bucket) {}

    Relayout(Adoption adoption, TableDefinition table, LakeTable target) {
        this.adoption = adoption;
        this.table = table;
        this.target = target;
        allocator = adoption.resources().allocator();
        places = new RowPlaces(table, table.columns());
    }

    /** An edit that does nothing but tell a table which edits it need not apply. */
    private static List<LakeEdit> editsUpTo(long lastEdit) {
        return lastEdit == 0 ? List.of() : List.of(LakeEdit.forgetting(Set.of()).numbered(lastEdit));
    }

    void copy(AdoptedState state, Position position, long lastEdit) {
        String instant = target.beginFlush(editsUpTo(lastEdit));
        written.addAll(target.writeEditFiles(instant));
        List<Slice> slices = state.slices().stream()
                .sorted(Comparator.comparing(slice -> slice.group().partitionPath()))
                .toList();
        for (Slice slice : slices) {
            try (BatchStream rows = SliceStream.of(adoption, table, state, slice, table.columns())) {
                while (rows.next()) {
                    distribute(instant, rows.batch());
                    if (bufferedBytes >= BUFFER_BYTES) {
                        drain(instant);
                    }
                }
            }
        }
        drain(instant);
        long expected = slices.stream().mapToLong(Slice::rows).sum();
        long stored = written.stream().mapToLong(DataFile::rows).sum();
        if (stored != expected) {
            throw new ForebayException(
                    ErrorCode.INTERNAL,
                    "Cannot upgrade table %s: it has %d rows, but its copy has %d"
                            .formatted(table.name(), expected, stored));
        }
        target.completeFlush(instant, written, position);
        if (table.isKeyed()) {
            compact();
        }
    }

    /** Readers of base files alone, as those of a copy-on-write table may be, would find no row in logs. */
    private void compact() {
        for (Optional<Rewrite> plan = target.planRewrite(Rewrite.Scope.ALL);
                plan.isPresent();
                plan = target.planRewrite(Rewrite.Scope.ALL)) {
            List<DataFile> staged = new ArrayList<>();
            for (Rewrite.Task task : plan.get().tasks()) {
                adoption.gate().checkNotDropped();
                staged.addAll(target.runTask(task, new Cancellation()));
            }
            if (!target.completeRewrite(plan.get(), staged)) {
                return;
            }
        }
        target.eraseHistory(Duration.ZERO);
    }

    @Override
    public void close() {
        buffers.values().forEach(Buffer::close);
    }

    private void distribute(String instant, VectorSchemaRoot batch) {
        int count = batch.getRowCount();
        // An append table's record keys are made of offsets. These rows have none, so they get numbers below zero.
        BigIntVector offsets =
                (BigIntVector) batch.getVector(batch.getFieldVectors().size() - 1);
        int[] hashes = places.hashes(batch);
        int[] groupOfRow = new int[count];
        Map<Buffer, Integer> groups = new LinkedHashMap<>();
        Map<String, Integer> bucketCounts = new HashMap<>();
        for (int row = 0; row < count; row++) {
            offsets.set(row, - ++copiedRows);
            RowPlaces.Partition partition = places.partition(batch, row);
            int buckets = bucketCounts.computeIfAbsent(
                    partition.path(), path -> table.isKeyed() ? target.buckets(instant, partition.values()) : 1);
            Buffer buffer = buffers.computeIfAbsent(
                    new Place(partition.path(), RecordKeys.bucketOf(hashes[row], buckets)),
                    place -> new Buffer(partition, batch.getSchema()));
            groupOfRow[row] = groups.computeIfAbsent(buffer, any -> groups.size());
        }
        Rows[] picked = Rows.range(0, count).groupBy(groupOfRow, groups.size());
        ColumnView[] source = ColumnView.of(batch.getFieldVectors());
        groups.forEach((buffer, group) -> buffer.add(source, picked[group]));
    }

    private void drain(String instant) {
        buffers.forEach(
                (place, buffer) -> target.writeFlushFile(instant, buffer.partition.values(), place.bucket(), buffer)
                        .ifPresent(written::add));
        close();
        buffers.clear();
        bufferedBytes = 0;
    }

    /** The rows that wait for one file. */
    private final class Buffer implements BatchStream {
        private final RowPlaces.Partition partition;
        private final VectorSchemaRoot current;
        private final Deque<ArrowRecordBatch> waiting = new ArrayDeque<>();

        Buffer(RowPlaces.Partition partition, Schema layout) {
            this.partition = partition;
            current = VectorSchemaRoot.create(layout, allocator);
        }

        void add(ColumnView[] source, Rows rows) {
            BatchBuilder builder = new BatchBuilder(current.getSchema());
            builder.add(source, rows);
            bufferedBytes += builder.packedBytes();
            builder.buildInto(current, allocator);
            waiting.add(new VectorUnloader(current).getRecordBatch());
        }

        @Override
        public VectorSchemaRoot batch() {
            return current;
        }

        @Override
        public boolean next() {
            try (ArrowRecordBatch next = waiting.poll()) {
                if (next != null) {
                    new VectorLoader(current).load(next);
                }
                return next != null;
            }
        }

        @Override
        public void close() {
            waiting.forEach(ArrowRecordBatch::close);
            waiting.clear();
            current.close();
        }
    }
}
