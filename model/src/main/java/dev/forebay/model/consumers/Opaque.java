package dev.forebay.model.consumers;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Arrays;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/** Bytes that a group's members exchange, and that its coordinator does not read. Nobody changes them. */
public record Opaque(@JsonValue byte[] bytes) {
    public static final Opaque EMPTY = new Opaque(new byte[0]);

    @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
    public static Opaque of(byte @Nullable [] bytes) {
        return bytes == null ? EMPTY : new Opaque(bytes);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Opaque that && Arrays.equals(bytes, that.bytes);
    }

    @Override
    public int hashCode() {
        return Arrays.hashCode(bytes);
    }

    @Override
    public String toString() {
        return HexFormat.of().formatHex(bytes);
    }
}
