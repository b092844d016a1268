package dev.forebay.lake;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.UncheckedIOException;

/** The stored and the wire form of this package's records. The enclosing file or message has the format version. */
public final class LakeJson {
    private static final ObjectMapper JSON = new ObjectMapper();

    private LakeJson() {}

    public static byte[] write(Object value) {
        try {
            return JSON.writeValueAsBytes(value);
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    public static <T> T read(byte[] bytes, Class<T> type) {
        try {
            return JSON.readValue(bytes, type);
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }
}
