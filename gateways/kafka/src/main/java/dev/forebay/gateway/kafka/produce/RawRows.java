package dev.forebay.gateway.kafka.produce;

import dev.forebay.gateway.kafka.api.Refusal;
import dev.forebay.gateway.kafka.topic.TopicNames;
import dev.forebay.model.batch.ArrowSchemas;
import dev.forebay.model.service.TableWrites;
import dev.forebay.model.table.RawTopic;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.value.Times;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.BaseVariableWidthVector;
import org.apache.arrow.vector.BitVector;
import org.apache.arrow.vector.TimeStampVector;
import org.apache.arrow.vector.ValueVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.complex.ListVector;
import org.apache.arrow.vector.complex.StructVector;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.record.internal.RecordBatch;

/** Copies records into the columns of a raw topic. A first pass checks and measures them, so no buffer has to grow. */
final class RawRows {
    private static final int MICROS_PER_MILLI = 1000;

    /** Its offsets and its timestamp. */
    private static final int ROW_OVERHEAD_BYTES = 20;

    private static final int HEADER_OVERHEAD_BYTES = 8;

    private final RecordCursor records;
    private int keyBytes;
    private int valueBytes;
    private int headers;
    private int headerKeyBytes;
    private int headerValueBytes;

    private RawRows(RecordCursor records) {
        this.records = records;
    }

    /** In the layout of a write. The caller closes it. */
    static VectorSchemaRoot of(TableDefinition topic, RecordCursor records, BufferAllocator allocator) {
        RawRows rows = new RawRows(records);
        rows.survey(topic);
        VectorSchemaRoot root = VectorSchemaRoot.create(ArrowSchemas.forWrite(topic), allocator);
        try {
            rows.fill(root);
            return root;
        } catch (RuntimeException | Error failure) {
            root.close();
            throw failure;
        }
    }

    private void survey(TableDefinition topic) {
        boolean needsKeys = topic.options().cleanupPolicy().compacts();
        while (records.next()) {
            if (needsKeys && records.keyLength() < 0) {
                throw ReceivedBatch.invalid("Topic %s is compacted, so record %d of the batch needs a key"
                        .formatted(TopicNames.of(topic.name()), records.row() + 1));
            }
            long millis = records.timestampMillis();
            if (millis < Times.MIN_MICROS / MICROS_PER_MILLI || millis > Times.MAX_MICROS / MICROS_PER_MILLI) {
                throw new Refusal(
                        Errors.INVALID_TIMESTAMP,
                        "Record %d of the batch has the timestamp %d, and as milliseconds that is not in the years 0001 to 9999"
                                .formatted(records.row() + 1, millis));
            }
            keyBytes += Math.max(0, records.keyLength());
            valueBytes += Math.max(0, records.valueLength());
            while (records.headersLeft() > 0) {
                records.nextHeader();
                headers++;
                headerKeyBytes += records.keyLength();
                headerValueBytes += Math.max(0, records.valueLength());
            }
        }
        if ((long) ROW_OVERHEAD_BYTES * records.count() + (long) HEADER_OVERHEAD_BYTES * headers
                > TableWrites.MAX_BATCH_BYTES) {
            throw new Refusal(
                    Errors.MESSAGE_TOO_LARGE,
                    "A batch of %d records with %d headers would take more than %d MiB"
                            .formatted(records.count(), headers, TableWrites.MAX_BATCH_BYTES >> 20));
        }
        records.rewind();
    }

    private void fill(VectorSchemaRoot root) {
        int count = records.count();
        BaseVariableWidthVector keys = sized(root.getVector(RawTopic.KEY), keyBytes, count);
        BaseVariableWidthVector values = sized(root.getVector(RawTopic.VALUE), valueBytes, count);
        TimeStampVector timestamps = (TimeStampVector) root.getVector(RawTopic.TIMESTAMP);
        timestamps.allocateNew(count);
        BitVector deletes = (BitVector) root.getVector(RawTopic.TIMESTAMP + 1);
        deletes.allocateNew(count);
        ListVector lists = (ListVector) root.getVector(RawTopic.HEADERS);
        lists.setInitialTotalCapacity(count, Math.max(1, headers));
        lists.allocateNew();
        StructVector pairs = (StructVector) lists.getDataVector();
        BaseVariableWidthVector headerKeys = sized(pairs.getChildByOrdinal(0), headerKeyBytes, headers);
        BaseVariableWidthVector headerValues = sized(pairs.getChildByOrdinal(1), headerValueBytes, headers);

        while (records.next()) {
            int row = records.row();
            copyKeyAndValue(row, keys, values);
            if (records.timestampMillis() != RecordBatch.NO_TIMESTAMP) {
                timestamps.set(row, records.timestampMillis() * MICROS_PER_MILLI);
            }
            deletes.set(row, 0);
            int own = records.headersLeft();
            if (own > 0) {
                for (int header = lists.startNewValue(row); records.headersLeft() > 0; header++) {
                    records.nextHeader();
                    pairs.setIndexDefined(header);
                    copyKeyAndValue(header, headerKeys, headerValues);
                }
                lists.endValue(row, own);
            }
        }
        root.setRowCount(count);
    }

    private void copyKeyAndValue(int index, BaseVariableWidthVector keys, BaseVariableWidthVector values) {
        if (records.keyLength() >= 0) {
            keys.set(index, records.bytes(), records.keyStart(), records.keyLength());
        }
        if (records.valueLength() >= 0) {
            values.set(index, records.bytes(), records.valueStart(), records.valueLength());
        }
    }

    private static BaseVariableWidthVector sized(ValueVector vector, int bytes, int count) {
        BaseVariableWidthVector sized = (BaseVariableWidthVector) vector;
        sized.allocateNew(Math.max(1, bytes), Math.max(1, count));
        return sized;
    }
}
