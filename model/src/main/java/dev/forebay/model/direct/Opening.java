package dev.forebay.model.direct;

import dev.forebay.model.table.Position;

/**
 * What the tasks of a direct write need to know.
 *
 * @param folder where its files go: a local path, or a URI as Hadoop's {@code Path} takes it
 * @param position the table's end when it began
 */
public record Opening(DirectWriteId id, String folder, Position position, long maxRowBytes) {}
