package dev.forebay.node;

import dev.forebay.model.error.ForebayException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Optional;

/** What a node has opened, to be closed in the reverse order. */
final class Parts {
    private final Deque<AutoCloseable> parts = new ArrayDeque<>();

    <T extends AutoCloseable> T own(T part) {
        parts.push(part);
        return part;
    }

    void close() {
        closeAll().ifPresent(failure -> {
            throw failure;
        });
    }

    /** Gives the first failure, with the others suppressed in it. */
    Optional<ForebayException> closeAll() {
        ForebayException first = null;
        for (AutoCloseable part = parts.poll(); part != null; part = parts.poll()) {
            try {
                part.close();
            } catch (Exception failure) {
                if (first == null) {
                    first = ForebayException.from(failure);
                } else {
                    first.addSuppressed(failure);
                }
            }
        }
        return Optional.ofNullable(first);
    }
}
