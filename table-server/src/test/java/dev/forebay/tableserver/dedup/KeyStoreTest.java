package dev.forebay.tableserver.dedup;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.forebay.model.batch.Allocators;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import org.apache.arrow.memory.BufferAllocator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class KeyStoreTest {
    private static final long ASSURED_BYTES = 4096 * KeySlots.SLOT_BYTES;

    @TempDir
    Path folder;

    @ParameterizedTest
    @ValueSource(longs = {0, 32 << 10, 1 << 20})
    void itAnswersAsAMapDoesWithinAnyMemory(long bytes) {
        Random random = new Random(bytes);
        long[] halves = random.longs(50_001).toArray();
        Map<Integer, Long> stamps = new HashMap<>();
        try (BufferAllocator allocator = Allocators.root();
                KeyMemory memory = new KeyMemory(bytes, folder, allocator);
                KeyStore keys = new KeyStore(memory)) {
            Runnable ending = () -> {};
            for (long now = 1; now <= 80_000; now++) {
                long oldest = now - 30_000;
                keys.forgetBefore(oldest);
                int key = random.nextInt(halves.length - 1);
                Sighting found = keys.find(halves[key], halves[key + 1]);
                Long expected = stamps.get(key);
                assertThat(found == null ? null : found.stamp)
                        .isEqualTo(expected == null || expected < oldest ? null : expected);
                keys.put(halves[key], halves[key + 1], now, now);
                stamps.put(key, now);
                if (now % 1000 == 0) {
                    // It ends a round after it began, as one does that runs beside the writers.
                    ending.run();
                    ending = keys.dueMerge().map(merge -> begin(merge, keys)).orElse(() -> {});
                }
            }
            ending.run();
            assertThat(keys.fileBytes()).isBetween(1L, 4 * 30_000L * KeySlots.SLOT_BYTES);
            assertThat(memory.usedBytes()).isLessThan(bytes + ASSURED_BYTES + 1024);
        }
        assertThat(folder).isEmptyDirectory();
    }

    @Test
    void mergesKeepFilesFewAndNeverBringBackWhatWasForgotten() {
        long[] halves = new Random(1).longs(40 * 3072).toArray();
        try (BufferAllocator allocator = Allocators.root();
                KeyMemory memory = new KeyMemory(0, folder, allocator);
                KeyStore keys = new KeyStore(memory)) {
            for (int key = 0; key < halves.length; key++) {
                keys.put(halves[key], key, key, 1);
                keys.dueMerge().ifPresent(merge -> begin(merge, keys).run());
            }
            assertThat(folder.toFile().list()).hasSizeBetween(1, 6);
            for (int key = 0; key < halves.length; key += 97) {
                assertThat(keys.find(halves[key], key).stamp).isEqualTo(key);
            }

            for (int key = 0; keys.dueMerge().isEmpty(); key++) {
                keys.put(halves[key], -key, key, 1);
            }
            KeyMerge merge = keys.dueMerge().orElseThrow();
            assertThatThrownBy(() -> merge.run(() -> {
                        throw new IllegalStateException("stopped");
                    }))
                    .hasMessage("stopped");
            Runnable ending = begin(merge, keys);
            keys.forgetBefore(Long.MAX_VALUE);
            ending.run();
            assertThat(folder).isEmptyDirectory();
        }
    }

    private static Runnable begin(KeyMerge merge, KeyStore keys) {
        SpilledKeys merged = merge.run(() -> {});
        return () -> keys.endMerge(merge, merged);
    }

    @Test
    void aSpillThatFailsLosesNoKey() throws IOException {
        Path missing = folder.resolve("missing");
        try (BufferAllocator allocator = Allocators.root();
                KeyMemory memory = new KeyMemory(0, missing, allocator);
                KeyStore keys = new KeyStore(memory)) {
            int fitting = 3072;
            for (int key = 0; key < fitting; key++) {
                keys.put(key, key, 1, 1);
            }
            assertThatThrownBy(() -> keys.put(fitting, fitting, 1, 1)).hasMessageContaining("dedup window");

            Files.createDirectory(missing);
            keys.put(fitting, fitting, 1, 1);
            for (int key = 0; key <= fitting; key++) {
                assertThat(keys.find(key, key)).isNotNull();
            }
            assertThat(keys.find(1, 2)).isNull();
        }
    }

    /** Key and message are the bytes 0 to 15, and the answer is OpenSSL's. */
    @Test
    void theHashIsSipHash() {
        SipHash hash = new SipHash(0x0706050403020100L, 0x0f0e0d0c0b0a0908L);
        hash.start();
        hash.add(0x0706050403020100L);
        hash.add(0x0f0e0d0c0b0a0908L);

        assertThat("%016X%016X".formatted(Long.reverseBytes(hash.firstHalf()), Long.reverseBytes(hash.secondHalf())))
                .isEqualTo("6EE2A4CA67B054BBFD3315BF85230577");
    }
}
