package dev.forebay.lake.adopt;

import java.io.IOException;
import java.io.Serializable;
import java.nio.ByteBuffer;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.apache.avro.generic.IndexedRecord;
import org.apache.hudi.common.config.TypedProperties;
import org.apache.hudi.common.engine.HoodieReaderContext;
import org.apache.hudi.common.table.HoodieTableMetaClient;
import org.apache.hudi.common.table.log.HoodieMergedLogRecordReader;
import org.apache.hudi.common.table.read.BaseFileUpdateCallback;
import org.apache.hudi.common.table.read.BufferedRecord;
import org.apache.hudi.common.table.read.HoodieReadStats;
import org.apache.hudi.common.table.read.InputSplit;
import org.apache.hudi.common.table.read.ReaderParameters;
import org.apache.hudi.common.table.read.UpdateProcessor;
import org.apache.hudi.common.table.read.buffer.FileGroupRecordBufferLoader;
import org.apache.hudi.common.table.read.buffer.HoodieFileGroupRecordBuffer;
import org.apache.hudi.common.table.read.buffer.KeyBasedFileGroupRecordBuffer;
import org.apache.hudi.common.util.Option;
import org.apache.hudi.common.util.collection.ExternalSpillableMap;
import org.apache.hudi.common.util.collection.Pair;
import org.apache.hudi.storage.HoodieStorage;
import org.jspecify.annotations.Nullable;

/**
 * Loads a slice's log records as Hudi does, but sizes them by their values. Hudi sizes them with JOL, which tries to
 * attach to the process and writes to its standard output.
 */
final class LogBuffers implements FileGroupRecordBufferLoader<IndexedRecord> {
    /** Records beyond this spill to disk. */
    private static final long MEMORY_BYTES = 64L << 20;

    private static final int READ_BUFFER_BYTES = 1 << 20;
    private static final int OBJECT_BYTES = 40;

    @Override
    public Pair<HoodieFileGroupRecordBuffer<IndexedRecord>, List<String>> getRecordBuffer(
            HoodieReaderContext<IndexedRecord> context,
            HoodieStorage storage,
            InputSplit slice,
            List<String> orderingFields,
            HoodieTableMetaClient client,
            TypedProperties settings,
            ReaderParameters parameters,
            HoodieReadStats stats,
            Option<BaseFileUpdateCallback<IndexedRecord>> callback) {
        UpdateProcessor<IndexedRecord> updates = UpdateProcessor.create(stats, context, false, callback, settings);
        Buffer buffer = new Buffer(context, client, settings, orderingFields, updates);
        try (HoodieMergedLogRecordReader<IndexedRecord> logs = HoodieMergedLogRecordReader.<IndexedRecord>newBuilder()
                .withHoodieReaderContext(context)
                .withStorage(storage)
                .withLogFiles(slice.getLogFiles())
                .withBufferSize(READ_BUFFER_BYTES)
                .withInstantRange(context.getInstantRange())
                .withPartition(slice.getPartitionPath())
                .withRecordBuffer(buffer)
                .withMetaClient(client)
                .build()) {
            return Pair.of(buffer, logs.getValidBlockInstants());
        } catch (RuntimeException failure) {
            buffer.close();
            throw failure;
        }
    }

    private static long bytesOf(@Nullable Object value) {
        long inner = 0;
        if (value instanceof IndexedRecord record) {
            inner = record.getSchema().getFields().stream()
                    .mapToLong(field -> bytesOf(record.get(field.pos())))
                    .sum();
        } else if (value instanceof Collection<?> list) {
            inner = list.stream().mapToLong(LogBuffers::bytesOf).sum();
        } else if (value instanceof Map<?, ?> map) {
            inner = bytesOf(map.keySet()) + bytesOf(map.values());
        } else if (value instanceof CharSequence text) {
            inner = 2L * text.length();
        } else if (value instanceof ByteBuffer bytes) {
            inner = bytes.capacity();
        }
        return OBJECT_BYTES + inner;
    }

    private static final class Buffer extends KeyBasedFileGroupRecordBuffer<IndexedRecord> {
        Buffer(
                HoodieReaderContext<IndexedRecord> context,
                HoodieTableMetaClient client,
                TypedProperties settings,
                List<String> orderingFields,
                UpdateProcessor<IndexedRecord> updates) {
            super(
                    context,
                    client,
                    context.getMergeMode(),
                    client.getTableConfig().getPartialUpdateMode(),
                    settings,
                    orderingFields,
                    updates);
        }

        @Override
        protected ExternalSpillableMap<Serializable, BufferedRecord<IndexedRecord>> initializeRecordsMap(
                String spillFolder) throws IOException {
            return new ExternalSpillableMap<>(
                    MEMORY_BYTES,
                    spillFolder,
                    LogBuffers::bytesOf,
                    record -> OBJECT_BYTES + bytesOf(record.getRecord()),
                    ExternalSpillableMap.DiskMapType.BITCASK,
                    readerContext.getRecordSerializer(),
                    false,
                    "adopted");
        }
    }
}
