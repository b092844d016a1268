package dev.forebay.gateway.kafka.produce;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.gateway.kafka.RawClient;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.CRC32C;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.message.ProduceRequestData;
import org.apache.kafka.common.message.ProduceRequestData.PartitionProduceData;
import org.apache.kafka.common.message.ProduceRequestData.TopicProduceData;
import org.apache.kafka.common.message.ProduceResponseData;
import org.apache.kafka.common.message.ProduceResponseData.PartitionProduceResponse;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.record.internal.CompressionType;
import org.apache.kafka.common.record.internal.DefaultRecordBatch;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.Records;
import org.apache.kafka.common.record.internal.SimpleRecord;

/** Produce requests that no stock client would send, or not at a moment that a test can choose. */
final class Batches {
    static final int VERSION = 11;

    private static final int HEADER_BYTES = DefaultRecordBatch.RECORD_BATCH_OVERHEAD;
    private static final int ATTRIBUTES = DefaultRecordBatch.CRC_OFFSET + Integer.BYTES;

    private Batches() {}

    static SimpleRecord[] values(String... values) {
        return Stream.of(values)
                .map(value -> new SimpleRecord(0, value.getBytes(UTF_8)))
                .toArray(SimpleRecord[]::new);
    }

    static MemoryRecords numbered(long producer, int sequence, String... values) {
        return MemoryRecords.withIdempotentRecords(Compression.NONE, producer, (short) 0, sequence, values(values));
    }

    /** A batch that claims one record, and has these bytes after its header. */
    static MemoryRecords withBody(CompressionType codec, byte[] body) {
        ByteBuffer batch = ByteBuffer.allocate(HEADER_BYTES + body.length)
                .put(MemoryRecords.withRecords(Compression.NONE, values(""))
                        .buffer()
                        .limit(HEADER_BYTES))
                .put(body)
                .putInt(Records.SIZE_OFFSET, HEADER_BYTES + body.length - Records.LOG_OVERHEAD)
                .putShort(ATTRIBUTES, codec.id);
        return withChecksum(batch.flip());
    }

    static MemoryRecords withChecksum(ByteBuffer batch) {
        CRC32C checksum = new CRC32C();
        checksum.update(batch.duplicate().position(ATTRIBUTES));
        return MemoryRecords.readableRecords(batch.putInt(DefaultRecordBatch.CRC_OFFSET, (int) checksum.getValue()));
    }

    static ProduceRequestData request(String topic, int partition, MemoryRecords batch) {
        ProduceRequestData request =
                new ProduceRequestData().setAcks((short) -1).setTimeoutMs(60_000);
        request.topicData()
                .add(new TopicProduceData()
                        .setName(topic)
                        .setPartitionData(List.of(
                                new PartitionProduceData().setIndex(partition).setRecords(batch))));
        return request;
    }

    static PartitionProduceResponse ask(RawClient client, ProduceRequestData request) {
        client.send(request, VERSION);
        return receive(client);
    }

    static PartitionProduceResponse receive(RawClient client) {
        return client.receive(ProduceResponseData.class)
                .responses()
                .iterator()
                .next()
                .partitionResponses()
                .get(0);
    }

    static void assertRefused(PartitionProduceResponse answer, Errors error, String message) {
        assertThat(Errors.forCode(answer.errorCode())).as(answer.errorMessage()).isEqualTo(error);
        assertThat(answer.errorMessage()).contains(message);
    }
}
