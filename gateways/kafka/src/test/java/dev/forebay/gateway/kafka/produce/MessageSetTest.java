package dev.forebay.gateway.kafka.produce;

import static dev.forebay.gateway.kafka.Clients.bytes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.forebay.gateway.kafka.api.Refusal;
import java.nio.ByteBuffer;
import java.util.Collections;
import java.util.Random;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.record.internal.LegacyRecord;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.RecordBatch;
import org.apache.kafka.common.record.internal.Records;
import org.apache.kafka.common.record.internal.SimpleRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MessageSetTest {
    private static final SimpleRecord[] RECORDS = {
        new SimpleRecord(7, bytes("k"), null),
        new SimpleRecord(5, null, bytes("")),
        new SimpleRecord(9, bytes(""), bytes("v"))
    };

    @ParameterizedTest
    @ValueSource(strings = {"none", "gzip", "snappy", "lz4"})
    void itsRecordsComeThroughUnchanged(String codec) {
        assertThat(MessageSet.toBatch(setOf(codec, RECORDS), new Expansion()).records())
                .extracting(SimpleRecord::new)
                .containsExactly(RECORDS);
    }

    @Test
    void setsThatEachFitAreRefusedIfTogetherTheyExpandTooFar() {
        MemoryRecords one = setOf("lz4", new SimpleRecord(new byte[6 << 20]));
        ByteBuffer three = ByteBuffer.allocate(3 * one.sizeInBytes());
        Collections.nCopies(3, one).forEach(set -> three.put(set.buffer()));

        assertThatThrownBy(() -> MessageSet.toBatch(MemoryRecords.readableRecords(three.flip()), new Expansion()))
                .hasMessageContaining("a batch may have 16 MiB");
    }

    @Test
    void damageIsReadOrRefusedEvenUnderASoundChecksum() {
        Random random = new Random(Long.getLong("seed", 1));
        int refused = 0;
        for (int round = 0; round < 5000; round++) {
            ByteBuffer set =
                    setOf(random.nextBoolean() ? "none" : "gzip", RECORDS).buffer();
            LegacyRecord first = new LegacyRecord(set.slice(Records.LOG_OVERHEAD, set.getInt(Records.SIZE_OFFSET)));
            set.put(random.nextInt(set.limit()), (byte) random.nextInt());
            set.putInt(Records.LOG_OVERHEAD, (int) first.computeChecksum());
            try {
                MessageSet.toBatch(MemoryRecords.readableRecords(set), new Expansion());
            } catch (Refusal refusal) {
                refused++;
            }
        }
        assertThat(refused).isBetween(1000, 4900);
    }

    private static MemoryRecords setOf(String codec, SimpleRecord... records) {
        return MemoryRecords.withRecords(
                RecordBatch.MAGIC_VALUE_V1, Compression.of(codec).build(), records);
    }
}
