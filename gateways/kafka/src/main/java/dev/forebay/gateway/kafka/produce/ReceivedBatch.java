package dev.forebay.gateway.kafka.produce;

import dev.forebay.gateway.kafka.api.Refusal;
import dev.forebay.model.producer.BatchOrigin;
import java.nio.ByteBuffer;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.record.TimestampType;
import org.apache.kafka.common.record.internal.BaseRecords;
import org.apache.kafka.common.record.internal.CompressionType;
import org.apache.kafka.common.record.internal.DefaultRecordBatch;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.RecordBatch;
import org.apache.kafka.common.record.internal.Records;
import org.jspecify.annotations.Nullable;

/** The one record batch that a produce request has for a partition, with a sound header and checksum. */
final class ReceivedBatch {
    private final DefaultRecordBatch header;
    private final CompressionType codec;
    private final ByteBuffer body;

    ReceivedBatch(@Nullable BaseRecords records) {
        if (!(records instanceof MemoryRecords bytes) || bytes.sizeInBytes() <= Records.MAGIC_OFFSET) {
            throw invalid("A partition's records must hold one batch, and hold none");
        }
        ByteBuffer all = bytes.buffer().slice();
        if (all.get(Records.MAGIC_OFFSET) != RecordBatch.MAGIC_VALUE_V2) {
            throw invalid("A batch must be of record format 2, not " + all.get(Records.MAGIC_OFFSET));
        }
        if (all.remaining() < DefaultRecordBatch.RECORD_BATCH_OVERHEAD
                || all.getInt(Records.SIZE_OFFSET) != all.remaining() - Records.LOG_OVERHEAD) {
            throw invalid("A partition's records must hold exactly one whole batch");
        }
        header = (DefaultRecordBatch) bytes.batchIterator().next();
        if (!header.isValid()) {
            throw new Refusal(Errors.CORRUPT_MESSAGE, "The batch does not match its checksum");
        }
        try {
            codec = header.compressionType();
        } catch (IllegalArgumentException unknown) {
            throw new Refusal(Errors.UNSUPPORTED_COMPRESSION_TYPE, "The batch names no known compression");
        }
        body = all.position(DefaultRecordBatch.RECORD_BATCH_OVERHEAD).slice();
        checkHeader();
    }

    boolean isTransactional() {
        return header.isTransactional();
    }

    BatchOrigin origin(int partition) {
        return header.hasProducerId()
                ? new BatchOrigin(partition, header.producerId(), header.producerEpoch(), header.baseSequence())
                : BatchOrigin.unnumbered(partition);
    }

    /** Valid until the next batch is expanded. */
    RecordCursor records(Expansion expansion) {
        return new RecordCursor(
                expansion.expand(codec, body, header.magic()), header.countOrNull(), header.baseTimestamp());
    }

    private void checkHeader() {
        int count = header.countOrNull();
        if (count < 1 || header.lastOffset() - header.baseOffset() + 1 != count) {
            throw invalid("A batch needs a record or more, and as many offsets as records");
        }
        if (header.isControlBatch()) {
            throw invalid("A producer cannot write a control batch");
        }
        if (header.timestampType() != TimestampType.CREATE_TIME) {
            throw new Refusal(Errors.INVALID_TIMESTAMP, "A producer's timestamps must be of type CreateTime");
        }
        if (header.hasProducerId()
                ? header.baseSequence() < 0 || header.producerEpoch() < 0
                : header.isTransactional()) {
            throw invalid("An idempotent or transactional batch needs a producer id, an epoch and a sequence number");
        }
    }

    static Refusal invalid(String reason) {
        return new Refusal(Errors.INVALID_RECORD, reason);
    }
}
