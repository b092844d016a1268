package dev.forebay.lake;

import dev.forebay.model.table.SecondaryIndex;

/**
 * How far one index is built.
 *
 * @param files the base files that it should cover
 * @param rows in all the table's files, logs too
 */
public record IndexStatus(SecondaryIndex index, int filesIndexed, int files, long rowsIndexed, long rows, long bytes) {}
