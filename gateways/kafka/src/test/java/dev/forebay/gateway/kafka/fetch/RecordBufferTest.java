package dev.forebay.gateway.kafka.fetch;

import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.model.batch.Allocators;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.RecordBatch;
import org.junit.jupiter.api.Test;

class RecordBufferTest {
    @Test
    void kafkasOwnDecoderReadsBackAnyRecordsAndGapsAndTheLimitHolds() {
        Random random = new Random(1);
        try (BufferAllocator allocator = Allocators.root()) {
            for (int round = 0; round < 500; round++) {
                long first = random.nextBoolean() ? 0 : random.nextLong(1L << 60);
                try (RecordBuffer buffer = new RecordBuffer(allocator, first, random.nextBoolean())) {
                    int limit = random.nextInt(1 << random.nextInt(18));
                    buffer.limitTo(limit, true);
                    List<String> written = fill(buffer, random);
                    MemoryRecords records = MemoryRecords.readableRecords(buffer.finish());
                    assertThat(written.size() <= 1 || records.sizeInBytes() <= limit)
                            .isTrue();
                    assertThat(records.validBytes()).isEqualTo(records.sizeInBytes());
                    List<String> read = new ArrayList<>();
                    long next = first;
                    for (RecordBatch batch : records.batches()) {
                        batch.ensureValid();
                        batch.forEach(record ->
                                read.add(record.offset() + " " + record.timestamp() + " " + record.valueSize()));
                        next = batch.nextOffset();
                    }
                    assertThat(read).isEqualTo(written);
                    assertThat(next).isEqualTo(buffer.nextOffset());
                }
            }
        }
    }

    @Test
    void recordsThatACompactionLeftFarApartKeepTheirOffsets() {
        List<Long> offsets = List.of(0L, (long) Integer.MAX_VALUE, 1L << 31, 1L << 40);
        try (BufferAllocator allocator = Allocators.root();
                RecordBuffer buffer = new RecordBuffer(allocator, 0, false)) {
            buffer.limitTo(1000, false);
            for (long offset : offsets) {
                buffer.begin(offset, 0, 3);
                List.of(-1, -1, 0).forEach(buffer::putVarint);
            }
            assertThat(MemoryRecords.readableRecords(buffer.finish()).records())
                    .extracting(record -> record.offset())
                    .containsExactlyElementsOf(offsets);
        }
    }

    private static List<String> fill(RecordBuffer buffer, Random random) {
        List<String> written = new ArrayList<>();
        long millis = 0;
        for (int left = random.nextInt(40); left > 0; left--) {
            if (random.nextInt(4) == 0) {
                buffer.skipTo(buffer.nextOffset() + random.nextInt(100_000));
                continue;
            }
            millis = random.nextBoolean() ? millis : random.nextLong(1L << random.nextInt(54));
            int length = random.nextInt(1 << random.nextInt(15)) - 1;
            long offset = buffer.nextOffset();
            if (!buffer.begin(offset, millis, RecordBuffer.sizeOfBytes(length) + 2)) {
                break;
            }
            buffer.putVarint(RecordBuffer.NULL_LENGTH);
            buffer.putBytes(new byte[Math.max(0, length)], 0, length);
            buffer.putVarint(0);
            written.add(offset + " " + millis + " " + length);
        }
        return written;
    }
}
