package dev.forebay.gateway.kafka.produce;

import java.nio.ByteBuffer;
import java.util.LinkedHashSet;
import java.util.Optional;
import java.util.Set;
import org.apache.kafka.common.message.ProduceRequestData.PartitionProduceData;
import org.apache.kafka.common.record.internal.MemoryRecords;

/**
 * The producers whose first batch for a partition one connection has refused. The table does not know them either, but
 * they are new and not forgotten, and librdkafka can give up if it is told that they are unknown.
 */
final class RefusedStarts {
    private static final int MOST = 256;
    private static final int PRODUCER_AT = 43;
    private static final int SEQUENCE_AT = 53;

    /** The oldest first. */
    private final Set<Start> starts = new LinkedHashSet<>();

    /** It holds a topic's hash, since a name that was refused can be long. */
    private record Start(int topicHash, int partition, long producer) {}

    /** Who sent a batch. It is read with no check, as the batch may be refused before it is looked at. */
    static final class Sender {
        private final Start start;
        private final boolean isFirst;

        private Sender(Start start, boolean isFirst) {
            this.start = start;
            this.isFirst = isFirst;
        }

        static Optional<Sender> of(String topic, PartitionProduceData partition) {
            if (!(partition.records() instanceof MemoryRecords records)
                    || records.sizeInBytes() < SEQUENCE_AT + Integer.BYTES) {
                return Optional.empty();
            }
            ByteBuffer header = records.buffer().slice();
            return Optional.of(new Sender(
                    new Start(topic.hashCode(), partition.index(), header.getLong(PRODUCER_AT)),
                    header.getInt(SEQUENCE_AT) == 0));
        }
    }

    synchronized void stored(Sender sender) {
        starts.remove(sender.start);
    }

    /** Whether this batch or an earlier one was the producer's first. */
    synchronized boolean refused(Sender sender) {
        if (sender.isFirst && starts.add(sender.start) && starts.size() > MOST) {
            starts.remove(starts.iterator().next());
        }
        return starts.contains(sender.start);
    }
}
