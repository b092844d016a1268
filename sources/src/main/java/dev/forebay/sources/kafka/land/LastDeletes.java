package dev.forebay.sources.kafka.land;

import dev.forebay.sources.run.Delivery;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/**
 * Knows the tombstone with which Debezium follows each delete. It must not count by itself, since the record's key need not be
 * the table's. A commit may come between the two, so a delete that is its partition's last record is saved with the offsets.
 */
final class LastDeletes {
    private final Map<String, String> saved;
    private final BitSet places = new BitSet();

    /** For each partition of the run, the digest of its last record's key if that was a delete, or else the empty text. */
    private final Map<Integer, String> digests = new HashMap<>();

    LastDeletes(Map<String, String> saved) {
        this.saved = saved;
    }

    /** Call it for each record in turn. */
    boolean isRepeatedBy(ConsumerRecord<byte[], byte[]> record) {
        String last = digests.put(record.partition(), "");
        return record.value() == null && digestOf(record).equals(last == null ? saved.get(savedKey(record)) : last);
    }

    /** @param place the record's in the run */
    void add(int place, ConsumerRecord<byte[], byte[]> delete) {
        places.set(place);
        digests.put(delete.partition(), digestOf(delete));
    }

    /** @param taken the run's first records, which the delivery stands for */
    void save(List<ConsumerRecord<byte[], byte[]>> taken, Delivery delivery) {
        Map<Integer, Integer> lasts = new HashMap<>();
        for (int place = 0; place < taken.size(); place++) {
            lasts.put(taken.get(place).partition(), place);
        }
        for (int place : lasts.values()) {
            ConsumerRecord<byte[], byte[]> last = taken.get(place);
            String digest = places.get(place) ? digestOf(last) : "";
            if (!digest.equals(saved.getOrDefault(savedKey(last), ""))) {
                delivery.save(savedKey(last), digest);
            }
        }
    }

    /** A table with no primary key gives records with no key. */
    private static String digestOf(ConsumerRecord<byte[], byte[]> record) {
        return record.key() == null
                ? "none"
                : UUID.nameUUIDFromBytes(record.key()).toString();
    }

    private static String savedKey(ConsumerRecord<byte[], byte[]> record) {
        return "deleted/" + record.topic() + "/" + record.partition();
    }
}
