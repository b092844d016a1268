package dev.forebay.model.service;

import dev.forebay.model.table.Position;
import dev.forebay.model.table.Watermark;

/** How far a table has come, at one moment. */
public record TableProgress(Position end, Watermark watermark, int schemaVersion, ViewStatus status) {
    /** Whatever a view's status. */
    public boolean isAsFarAs(TableProgress other) {
        return end.equals(other.end) && watermark.equals(other.watermark) && schemaVersion == other.schemaVersion;
    }
}
