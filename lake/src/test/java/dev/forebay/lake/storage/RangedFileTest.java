package dev.forebay.lake.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class RangedFileTest {
    private final byte[] stored = new byte[20 << 20];
    private final List<Integer> fetchedBytes = new ArrayList<>();
    private final RangedFile file = new RangedFile(Storage.path("s3://bucket/file"), new RangedFile.Source() {
        @Override
        public RangedFile.Range fetch(long position, int bytes) {
            fetchedBytes.add(bytes);
            int start = (int) Math.min(position, stored.length);
            return new RangedFile.Range(
                    position, Arrays.copyOfRange(stored, start, Math.min(start + bytes, stored.length)), stored.length);
        }

        @Override
        public void close() {}
    });

    @BeforeEach
    void fill() {
        new Random(1).nextBytes(stored);
    }

    @Test
    void smallReadsThroughAFileTakeFewRequests() throws IOException {
        for (int position = 0; position < file.size(); position += 4096) {
            assertReads(position, 4096);
        }
        assertReads(3, 10);

        assertThat(fetchedBytes).hasSizeLessThan(12).allMatch(bytes -> bytes <= 4 << 20);
    }

    @Test
    void oneReadInTheMiddleIsOneRequestForJustThat() throws IOException {
        assertReads(5_000_000, 300_000);

        assertThat(fetchedBytes).containsExactly(300_000);
    }

    @Test
    void readsInAnyOrderGiveTheFilesBytes() throws IOException {
        Random random = new Random(2);
        for (int i = 0; i < 100; i++) {
            assertReads(random.nextInt(1 << random.nextInt(24)), random.nextInt(1 << random.nextInt(24)));
        }
        assertThatThrownBy(() -> file.read(stored.length - 1, ByteBuffer.allocate(2)))
                .isInstanceOf(EOFException.class)
                .hasMessage("s3://bucket/file ends before byte " + (stored.length + 1));
    }

    private void assertReads(int position, int length) throws IOException {
        ByteBuffer read = ByteBuffer.allocate(length);
        file.read(position, read);
        assertThat(read.flip().mismatch(ByteBuffer.wrap(stored, position, length)))
                .isEqualTo(-1);
    }
}
