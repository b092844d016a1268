package dev.forebay.model.batch;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Bytes as the key of a map. They are not copied, and must not change. It is comparable so that a hash map stays fast
 * when many keys have one hash.
 */
public record ByteKey(byte[] bytes) implements Comparable<ByteKey> {
    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof ByteKey key && Arrays.equals(bytes, key.bytes);
    }

    @Override
    public int hashCode() {
        return Arrays.hashCode(bytes);
    }

    @Override
    public int compareTo(ByteKey other) {
        return Arrays.compareUnsigned(bytes, other.bytes);
    }
}
