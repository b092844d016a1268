package dev.forebay.model.service;

import dev.forebay.model.table.TableName;

/** A mirror beside its source. */
public sealed interface SourceComparison {
    TableName mirror();

    /** Its checksum does not depend on the order of the rows. */
    record Side(long rows, long checksum) {}

    /** @param changing the keys that changed while it was compared, which neither side counts */
    record Counted(TableName mirror, Side source, Side own, long changing) implements SourceComparison {}

    record Paused(TableName mirror, String reason) implements SourceComparison {}
}
