package dev.forebay.lake.outside;

import dev.forebay.lake.DataFile;
import dev.forebay.lake.FileChange;
import dev.forebay.lake.LakeEdit;
import dev.forebay.model.batch.ArrowSchemas;
import dev.forebay.model.batch.BatchStream;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.VectorLoader;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.VectorUnloader;
import org.apache.arrow.vector.ipc.message.ArrowRecordBatch;
import org.jspecify.annotations.Nullable;

/** An outside commit that has been read and checked, and whose rows wait in the intake's session. */
final class OutsideChange implements FileChange {
    private final Intake intake;
    private final LakeEdit own;
    private final @Nullable FileChange removal;
    private final List<String> settled;
    private final List<String> toFlush;

    /**
     * @param removal takes rows out of our own files; its changes come first
     * @param settled queries for {@link Intake#changes}, as are {@code toFlush}
     */
    OutsideChange(
            Intake intake, LakeEdit own, @Nullable FileChange removal, List<String> settled, List<String> toFlush) {
        this.intake = intake;
        this.own = own;
        this.removal = removal;
        this.settled = settled;
        this.toFlush = toFlush;
    }

    /** Changes no row, but counts as taken in. Its {@code retired} files are hidden and then cleaned. */
    static OutsideChange withoutRows(Intake intake, List<DataFile> retired) {
        boolean keyed = intake.table().isKeyed();
        LakeEdit edit = new LakeEdit(
                0,
                Set.of(),
                keyed ? List.of() : retired,
                keyed ? retired : List.of(),
                intake.commit().instant());
        return new OutsideChange(intake, edit, null, List.of(), List.of());
    }

    @Override
    public LakeEdit edit() {
        if (removal == null) {
            return own;
        }
        LakeEdit other = removal.edit();
        return new LakeEdit(
                0,
                own.forgottenPartitions(),
                Stream.concat(other.removedFiles().stream(), own.removedFiles().stream())
                        .toList(),
                Stream.concat(other.addedFiles().stream(), own.addedFiles().stream())
                        .toList(),
                own.outsideInstant());
    }

    @Override
    public BatchStream settled(BufferAllocator allocator) {
        Series series = new Series(allocator, settled);
        if (removal != null) {
            series.parts.addFirst(() -> removal.settled(allocator));
        }
        return series;
    }

    @Override
    public BatchStream toFlush(BufferAllocator allocator) {
        return new Series(allocator, toFlush);
    }

    @Override
    public void close() {
        try (intake) {
            if (removal != null) {
                removal.close();
            }
        }
    }

    /** Streams of one layout, one after another. */
    private final class Series implements BatchStream {
        private final Deque<Supplier<BatchStream>> parts = new ArrayDeque<>();
        private final VectorSchemaRoot batch;
        private @Nullable BatchStream current;

        Series(BufferAllocator allocator, List<String> queries) {
            queries.forEach(query -> parts.add(() -> intake.changes(query, allocator)));
            batch = VectorSchemaRoot.create(
                    ArrowSchemas.forMerge(intake.table(), intake.table().columns()), allocator);
        }

        @Override
        public VectorSchemaRoot batch() {
            return batch;
        }

        @Override
        public boolean next() {
            while (current == null || !current.next()) {
                closeCurrent();
                if (parts.isEmpty()) {
                    return false;
                }
                current = parts.remove().get();
            }
            try (ArrowRecordBatch buffers = new VectorUnloader(current.batch()).getRecordBatch()) {
                new VectorLoader(batch).load(buffers);
            }
            return true;
        }

        @Override
        public void close() {
            batch.close();
            closeCurrent();
        }

        private void closeCurrent() {
            if (current != null) {
                current.close();
                current = null;
            }
        }
    }
}
