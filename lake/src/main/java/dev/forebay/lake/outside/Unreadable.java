package dev.forebay.lake.outside;

import org.jspecify.annotations.Nullable;

/** Part of an outside commit can never be read, so trying again would only hold up the commits after it. */
final class Unreadable extends Exception {
    private static final long serialVersionUID = 1L;

    /** @param reason completes "... cannot be read:" */
    Unreadable(String reason) {
        this(reason, null);
    }

    Unreadable(String reason, @Nullable Throwable cause) {
        super(reason, cause);
    }
}
