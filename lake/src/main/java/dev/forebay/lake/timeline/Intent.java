package dev.forebay.lake.timeline;

import dev.forebay.lake.LakeEdit;
import dev.forebay.lake.layout.FileGroup;
import dev.forebay.model.table.Watermark;
import java.util.List;

/**
 * What a pending instant of ours is for. It is stored in the instant's requested file.
 *
 * @param edits that a flush carries
 * @param groups that a compaction merges, as they were at its plan
 * @param watermark that the table has as of this instant. A flush that begins later and completes first has no part in it.
 */
public record Intent(Kind kind, int schemaVersion, List<LakeEdit> edits, List<FileGroup> groups, Watermark watermark) {
    public enum Kind {
        FLUSH,
        COMPACTION,
        /** A replacecommit that changes no row. It is pending only while it is being committed. */
        REARRANGEMENT
    }

    /** An instant with this intent. */
    public record Pending(String instant, String action, Intent intent) {}
}
