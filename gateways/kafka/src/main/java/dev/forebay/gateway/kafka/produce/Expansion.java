package dev.forebay.gateway.kafka.produce;

import dev.forebay.gateway.kafka.api.Refusal;
import dev.forebay.gateway.kafka.topic.BatchLimit;
import dev.forebay.model.error.ForebayException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Objects;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.record.internal.CompressionType;
import org.apache.kafka.common.utils.internals.BufferSupplier;
import org.xerial.snappy.Snappy;
import org.xerial.snappy.SnappyCodec;

/** Decompresses the batches of one request into one buffer in turn, and stops at a limit whatever sizes they claim. */
final class Expansion {
    static final int MAX_BATCH_BYTES = BatchLimit.MOST_BYTES;
    static final int MAX_REQUEST_BYTES = 256 << 20;

    private static final int FIRST_RATIO = 4;

    private byte[] buffer = new byte[0];
    private int size;
    private long requestBytes;

    /** The records, in a buffer that has an array. */
    ByteBuffer expand(CompressionType codec, ByteBuffer body, byte format) {
        size = 0;
        if (codec == CompressionType.NONE) {
            checkRoom(body.remaining());
            return body;
        }
        try {
            if (codec == CompressionType.SNAPPY) {
                expandSnappy(body.slice());
            } else {
                expandStream(codec, body.slice(), format);
            }
            return ByteBuffer.wrap(buffer, 0, size);
        } catch (ForebayException refusal) {
            throw refusal;
        } catch (IOException | RuntimeException damage) {
            throw ReceivedBatch.invalid("The batch is not valid %s: %s"
                    .formatted(
                            codec,
                            Objects.requireNonNullElse(damage.getCause(), damage)
                                    .getMessage()));
        } finally {
            requestBytes += size;
        }
    }

    private void expandStream(CompressionType codec, ByteBuffer body, byte format) throws IOException {
        checkRoom(1);
        grow(Math.min(MAX_BATCH_BYTES, (long) FIRST_RATIO * body.remaining()));
        try (InputStream plain = Compression.of(codec).build().wrapForInput(body, format, BufferSupplier.NO_CACHING)) {
            for (int read = 0; read >= 0; size += Math.max(0, read)) {
                checkRoom(0);
                grow(size + 1);
                read = plain.read(buffer, size, buffer.length - size);
            }
        }
    }

    /** Not through the library's stream, which allocates whatever a block says that it will need. */
    private void expandSnappy(ByteBuffer body) throws IOException {
        boolean isFramed = body.remaining() >= SnappyCodec.headerSize()
                && body.slice(0, SnappyCodec.MAGIC_LEN).equals(ByteBuffer.wrap(SnappyCodec.getMagicHeader()));
        if (!isFramed) {
            expandSnappyBlock(body, body.remaining());
            return;
        }
        body.position(SnappyCodec.headerSize());
        while (body.hasRemaining()) {
            expandSnappyBlock(body, body.remaining() < Integer.BYTES ? -1 : body.getInt());
        }
    }

    private void expandSnappyBlock(ByteBuffer body, int length) throws IOException {
        if (length < 1 || length > body.remaining()) {
            throw new IOException("a block is cut short");
        }
        int start = body.arrayOffset() + body.position();
        long plainBytes = Integer.toUnsignedLong(Snappy.uncompressedLength(body.array(), start, length));
        checkRoom(plainBytes);
        grow(size + plainBytes);
        // Counted first, since a block that turns out to be damaged has cost as much.
        size += (int) plainBytes;
        Snappy.uncompress(body.array(), start, length, buffer, size - (int) plainBytes);
        body.position(body.position() + length);
    }

    private void checkRoom(long more) {
        if (size + more > MAX_BATCH_BYTES || requestBytes + size + more > MAX_REQUEST_BYTES) {
            throw tooLarge();
        }
    }

    static Refusal tooLarge() {
        return new Refusal(
                Errors.MESSAGE_TOO_LARGE,
                "Uncompressed, a batch may have %d MiB, and a request's batches %d MiB together"
                        .formatted(MAX_BATCH_BYTES >> 20, MAX_REQUEST_BYTES >> 20));
    }

    /** One byte past the limit shows that a stream goes on. */
    private void grow(long bytes) {
        if (buffer.length < bytes) {
            buffer = Arrays.copyOf(buffer, (int) Math.min(MAX_BATCH_BYTES + 1, Math.max(bytes, 2L * buffer.length)));
        }
    }
}
