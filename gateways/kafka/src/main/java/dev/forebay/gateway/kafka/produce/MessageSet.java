package dev.forebay.gateway.kafka.produce;

import dev.forebay.gateway.kafka.api.Refusal;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import org.apache.kafka.common.InvalidRecordException;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.errors.CorruptRecordException;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.record.TimestampType;
import org.apache.kafka.common.record.internal.BaseRecords;
import org.apache.kafka.common.record.internal.CompressionType;
import org.apache.kafka.common.record.internal.DefaultRecordBatch;
import org.apache.kafka.common.record.internal.LegacyRecord;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.MemoryRecordsBuilder;
import org.apache.kafka.common.record.internal.RecordBatch;
import org.apache.kafka.common.record.internal.Records;
import org.jspecify.annotations.Nullable;

/** Records of formats 0 and 1, as the oldest produce requests carry them. Each is a message, or a compressed set of them. */
final class MessageSet {
    static final int LAST_REQUEST_VERSION = 2;

    private final Expansion expansion;
    private final MemoryRecordsBuilder batch;

    private MessageSet(Expansion expansion, int bytes) {
        this.expansion = expansion;
        batch = MemoryRecords.builder(
                ByteBuffer.allocate(DefaultRecordBatch.RECORD_BATCH_OVERHEAD + bytes),
                Compression.NONE,
                TimestampType.CREATE_TIME,
                0);
    }

    /** The same records as one batch of format 2. */
    static MemoryRecords toBatch(@Nullable BaseRecords records, Expansion expansion) {
        if (!(records instanceof MemoryRecords messages)) {
            return MemoryRecords.EMPTY;
        }
        MessageSet set = new MessageSet(expansion, messages.sizeInBytes());
        try {
            set.add(messages.buffer().slice(), true);
        } catch (CorruptRecordException damage) {
            throw new Refusal(Errors.CORRUPT_MESSAGE, String.valueOf(damage.getMessage()));
        } catch (InvalidRecordException
                | IllegalArgumentException
                | IndexOutOfBoundsException
                | BufferUnderflowException malformed) {
            throw ReceivedBatch.invalid("The message set cannot be read: " + malformed.getMessage());
        }
        return set.batch.build();
    }

    private void add(ByteBuffer messages, boolean mayBeCompressed) {
        for (int at = 0; at < messages.limit(); ) {
            int size = messages.getInt(at + Records.SIZE_OFFSET);
            LegacyRecord message = new LegacyRecord(messages.slice(at + Records.LOG_OVERHEAD, size));
            at += Records.LOG_OVERHEAD + size;
            if (message.magic() != RecordBatch.MAGIC_VALUE_V0 && message.magic() != RecordBatch.MAGIC_VALUE_V1) {
                throw ReceivedBatch.invalid(
                        "This version of the request takes record formats 0 and 1, not " + message.magic());
            }
            message.ensureValid();
            if (message.compressionType() == CompressionType.NONE) {
                batch.append(message.timestamp(), message.key(), message.value());
                if (batch.estimatedSizeInBytes() > Expansion.MAX_BATCH_BYTES) {
                    throw Expansion.tooLarge();
                }
            } else if (mayBeCompressed && !message.hasNullValue()) {
                add(expansion.expand(message.compressionType(), message.value(), message.magic()), false);
            } else {
                throw ReceivedBatch.invalid("A compressed message must hold messages that are not compressed");
            }
        }
    }
}
