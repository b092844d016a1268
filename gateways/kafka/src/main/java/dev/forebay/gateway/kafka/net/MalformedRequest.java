package dev.forebay.gateway.kafka.net;

import org.jspecify.annotations.Nullable;

/** Bytes to which the protocol has no answer. Their connection is closed. */
final class MalformedRequest extends RuntimeException {
    private static final long serialVersionUID = 1L;

    MalformedRequest(String message) {
        this(message, null);
    }

    MalformedRequest(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
