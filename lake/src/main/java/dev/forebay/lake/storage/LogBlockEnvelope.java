package dev.forebay.lake.storage;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.forebay.disk.DiskFile;
import java.io.IOException;
import java.nio.ByteBuffer;

/** A Hudi log file of one Parquet data block. Hudi's own writer would hold the whole block in memory. */
public final class LogBlockEnvelope implements Envelope {
    private static final byte[] MAGIC = "#HUDI#".getBytes(UTF_8);
    private static final int FORMAT_VERSION = 1;
    private static final int PARQUET_DATA_BLOCK = 5;
    private static final int INSTANT_TIME_HEADER = 0;
    private static final int SCHEMA_HEADER = 2;
    private static final int TRAILER_BYTES = Integer.BYTES + Long.BYTES;

    private final byte[] instant;
    private final byte[] schema;
    private final int headerBytes;

    public LogBlockEnvelope(String instant, String avroSchema) {
        this.instant = instant.getBytes(UTF_8);
        schema = avroSchema.getBytes(UTF_8);
        headerBytes = MAGIC.length + 2 * Long.BYTES + 7 * Integer.BYTES + this.instant.length + schema.length;
    }

    @Override
    public ByteBuffer header(long payloadBytes) {
        return ByteBuffer.allocate(headerBytes)
                .put(MAGIC)
                .putLong(bytesAfterLength(payloadBytes))
                .putInt(FORMAT_VERSION)
                .putInt(PARQUET_DATA_BLOCK)
                .putInt(2)
                .putInt(INSTANT_TIME_HEADER)
                .putInt(instant.length)
                .put(instant)
                .putInt(SCHEMA_HEADER)
                .putInt(schema.length)
                .put(schema)
                .putLong(payloadBytes)
                .flip();
    }

    /** No footers, then the length again, for readers that check it or read backwards. */
    @Override
    public ByteBuffer trailer(long payloadBytes, int checksum) {
        return ByteBuffer.allocate(TRAILER_BYTES)
                .putInt(0)
                .putLong(bytesAfterLength(payloadBytes) + MAGIC.length)
                .flip();
    }

    @Override
    public Extent locate(DiskFile file) throws IOException {
        return new Extent(
                headerBytes,
                Envelopes.read(file, (long) headerBytes - Long.BYTES, Long.BYTES)
                        .getLong());
    }

    private long bytesAfterLength(long payloadBytes) {
        return payloadBytes + headerBytes + TRAILER_BYTES - MAGIC.length - Long.BYTES;
    }
}
