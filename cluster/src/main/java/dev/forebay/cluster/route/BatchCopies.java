package dev.forebay.cluster.route;

import java.util.ArrayList;
import java.util.List;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorLoader;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.VectorUnloader;
import org.apache.arrow.vector.ipc.message.ArrowRecordBatch;

/** Keeps a batch that its caller is about to fill again, so that it can be sent once more. */
final class BatchCopies {
    private BatchCopies() {}

    static long bytesOf(VectorSchemaRoot batch) {
        return batch.getFieldVectors().stream()
                .mapToLong(FieldVector::getBufferSize)
                .sum();
    }

    static VectorSchemaRoot copy(VectorSchemaRoot batch, BufferAllocator allocator) {
        List<ArrowBuf> buffers = new ArrayList<>();
        VectorSchemaRoot copy = VectorSchemaRoot.create(batch.getSchema(), allocator);
        try (ArrowRecordBatch original = new VectorUnloader(batch).getRecordBatch()) {
            for (ArrowBuf source : original.getBuffers()) {
                ArrowBuf target = allocator.buffer(source.readableBytes());
                buffers.add(target);
                target.setBytes(0, source, source.readerIndex(), source.readableBytes());
                target.writerIndex(source.readableBytes());
            }
            try (ArrowRecordBatch copied = new ArrowRecordBatch(original.getLength(), original.getNodes(), buffers)) {
                new VectorLoader(copy).load(copied);
            }
            return copy;
        } catch (RuntimeException | Error failure) {
            copy.close();
            throw failure;
        } finally {
            buffers.forEach(ArrowBuf::close);
        }
    }
}
