package dev.forebay.lake.timeline;

import org.jspecify.annotations.Nullable;

/**
 * An instant that another writer made.
 *
 * @param completedAt null while it is pending
 */
public record ForeignInstant(
        String time, String action, @Nullable String completedAt) {}
