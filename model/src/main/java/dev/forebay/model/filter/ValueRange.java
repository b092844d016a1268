package dev.forebay.model.filter;

import org.jspecify.annotations.Nullable;

/** Bounds on the values of one column in some rows. Both bounds are null when every value is NULL. */
public record ValueRange(@Nullable Object least, @Nullable Object greatest, boolean hasNull) {}
