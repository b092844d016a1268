package dev.forebay.sql.statement;

import dev.forebay.lake.LakeScan;
import dev.forebay.model.batch.ArrowSchemas;
import dev.forebay.model.batch.BatchStream;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.sql.duckdb.Resources;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorLoader;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.VectorUnloader;
import org.apache.arrow.vector.ipc.ReadChannel;
import org.apache.arrow.vector.ipc.WriteChannel;
import org.apache.arrow.vector.ipc.message.ArrowRecordBatch;
import org.apache.arrow.vector.ipc.message.MessageSerializer;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/** The ids of the rows that a statement removes, kept in a scratch file until all are known, and then read once. */
final class RemovedRows implements BatchStream {
    static final Field FIELD = ArrowSchemas.field(LakeScan.ROW_ID.name(), LakeScan.ROW_ID.type());

    private final BufferAllocator allocator;
    private final FileChannel file;
    private final WriteChannel out;
    private final VectorSchemaRoot batch;
    private @Nullable ReadChannel in;
    private long unreadBatches;

    RemovedRows(Path scratchFolder, BufferAllocator allocator) {
        this.allocator = allocator;
        try {
            file = FileChannel.open(
                    Files.createTempFile(Files.createDirectories(scratchFolder), "row-ids", null),
                    StandardOpenOption.READ,
                    StandardOpenOption.WRITE,
                    StandardOpenOption.DELETE_ON_CLOSE);
        } catch (IOException failure) {
            throw failed(failure);
        }
        out = new WriteChannel(file);
        batch = VectorSchemaRoot.create(new Schema(List.of(FIELD)), allocator);
    }

    void add(FieldVector ids) {
        try (ArrowRecordBatch stored = new VectorUnloader(VectorSchemaRoot.of(ids)).getRecordBatch()) {
            MessageSerializer.serialize(out, stored);
            unreadBatches++;
        } catch (IOException failure) {
            throw failed(failure);
        }
    }

    boolean isEmpty() {
        return unreadBatches == 0;
    }

    @Override
    public VectorSchemaRoot batch() {
        return batch;
    }

    @Override
    public boolean next() {
        batch.clear();
        if (isEmpty()) {
            return false;
        }
        try {
            if (in == null) {
                in = new ReadChannel(file.position(0));
            }
            try (ArrowRecordBatch stored = MessageSerializer.deserializeRecordBatch(in, allocator)) {
                new VectorLoader(batch).load(stored);
            }
        } catch (IOException failure) {
            throw failed(failure);
        }
        unreadBatches--;
        return true;
    }

    @Override
    public void close() {
        batch.close();
        Resources.closeQuietly(file);
    }

    private static ForebayException failed(IOException failure) {
        ErrorCode code = String.valueOf(failure.getMessage()).contains("No space left")
                ? ErrorCode.DISK_FULL
                : ErrorCode.INTERNAL;
        return new ForebayException(code, "Cannot keep the list of the rows to remove: " + failure, failure);
    }
}
