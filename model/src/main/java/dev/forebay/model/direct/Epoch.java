package dev.forebay.model.direct;

import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;

/** One of a stream's batches. A table takes it only if it has had no epoch of that stream with this number or a greater. */
public record Epoch(String stream, long number) {
    public static final int MAX_NAME_CHARS = 200;

    public Epoch {
        if (stream.isEmpty() || stream.length() > MAX_NAME_CHARS || number < 0 || number == Long.MAX_VALUE) {
            throw new ForebayException(
                    ErrorCode.INVALID_ARGUMENT,
                    "An epoch needs a stream's name of 1 to %d characters, and a number from 0"
                            .formatted(MAX_NAME_CHARS));
        }
    }
}
