package dev.forebay.gateway.kafka.net;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import org.apache.kafka.common.message.ProduceResponseData;
import org.apache.kafka.common.message.ProduceResponseData.PartitionProduceResponse;
import org.apache.kafka.common.message.ProduceResponseData.TopicProduceResponse;
import org.apache.kafka.common.protocol.ApiKeys;

/**
 * Versions 0 to 2 of a produce request, which Kafka's message classes no longer know. librdkafka never sends them unasked,
 * but uses gzip, snappy and lz4 only with a broker that advertises version 0.
 */
final class OldProduce {
    /** The version as which they are read. It has a transactional id in front, and is else the same. */
    static final short SUCCESSOR = 3;

    private static final short NULL_STRING = -1;

    private OldProduce() {}

    static boolean is(ApiKeys key, short version) {
        return key == ApiKeys.PRODUCE && version >= 0 && version < SUCCESSOR;
    }

    /** Turns a frame whose header has been read into the successor's, by writing over the end of that header. */
    static void upgrade(ByteBuffer frame) {
        int bodyStart = frame.position() - Short.BYTES;
        frame.putShort(bodyStart, NULL_STRING).position(bodyStart);
    }

    /** The whole frame of an answer. */
    static ByteBuffer encode(ProduceResponseData answer, short version, int correlationId) {
        int mostBytes = 4 * Integer.BYTES;
        for (TopicProduceResponse topic : answer.responses()) {
            mostBytes += Short.BYTES + nameOf(topic).length + Integer.BYTES;
            mostBytes += topic.partitionResponses().size() * (Integer.BYTES + Short.BYTES + 2 * Long.BYTES);
        }
        ByteBuffer frame = ByteBuffer.allocate(mostBytes).position(Integer.BYTES);
        frame.putInt(correlationId).putInt(answer.responses().size());
        for (TopicProduceResponse topic : answer.responses()) {
            byte[] name = nameOf(topic);
            frame.putShort((short) name.length)
                    .put(name)
                    .putInt(topic.partitionResponses().size());
            for (PartitionProduceResponse partition : topic.partitionResponses()) {
                frame.putInt(partition.index()).putShort(partition.errorCode()).putLong(partition.baseOffset());
                if (version >= 2) {
                    frame.putLong(partition.logAppendTimeMs());
                }
            }
        }
        if (version >= 1) {
            frame.putInt(answer.throttleTimeMs());
        }
        return frame.putInt(0, frame.position() - Integer.BYTES).flip();
    }

    private static byte[] nameOf(TopicProduceResponse topic) {
        return topic.name().getBytes(StandardCharsets.UTF_8);
    }
}
