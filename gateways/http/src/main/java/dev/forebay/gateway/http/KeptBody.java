package dev.forebay.gateway.http;

import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** A request's body that can be read again. A large one is in a temporary file. */
final class KeptBody implements AutoCloseable {
    private static final int MEMORY_BYTES = 256 << 10;

    private byte[] bytes = new byte[0];
    private @Nullable Path file;

    /** Reads the body to its end. */
    void fill(InputStream body, long maxBytes, Path scratchFolder) {
        bytes = next(body);
        if (bytes.length < MEMORY_BYTES) {
            return;
        }
        Path kept = scratchFolder.resolve("body-" + UUID.randomUUID());
        file = kept;
        for (long size = 0; bytes.length > 0; bytes = next(body)) {
            size += bytes.length;
            if (size > maxBytes) {
                throw Exchange.tooLarge(maxBytes);
            }
            try {
                Files.write(kept, bytes, StandardOpenOption.CREATE, StandardOpenOption.APPEND);
            } catch (IOException failure) {
                throw new ForebayException(
                        ErrorCode.DISK_FULL,
                        "Cannot keep the request's body in %s: %s".formatted(scratchFolder, failure.getMessage()),
                        failure);
            }
        }
    }

    InputStream open() throws IOException {
        return file == null ? new ByteArrayInputStream(bytes) : Files.newInputStream(file);
    }

    @Override
    public void close() throws IOException {
        if (file != null) {
            Files.deleteIfExists(file);
        }
    }

    private static byte[] next(InputStream body) {
        try {
            return body.readNBytes(MEMORY_BYTES);
        } catch (IOException failure) {
            throw new ForebayException(
                    ErrorCode.INVALID_FILE, "Cannot read the request's body: " + failure.getMessage(), failure);
        }
    }
}
