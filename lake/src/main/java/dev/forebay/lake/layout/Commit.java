package dev.forebay.lake.layout;

import dev.forebay.model.table.Position;
import dev.forebay.model.table.Watermark;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What one of our commits does to the table's state. It is stored in the commit's metadata.
 *
 * @param flush null unless the commit is one
 * @param buckets null if they stay
 * @param rewrite the id of the rewrite that it completes, if any
 */
public record Commit(
        FileDelta files,
        @Nullable Flush flush,
        @Nullable BucketCounts buckets,
        @Nullable String rewrite) {
    /**
     * @param readById whether it tells stock readers to match columns by id
     * @param takenIn the outside instants that its edits carry
     */
    public record Flush(
            Position to,
            long lastEdit,
            int schemaVersion,
            boolean readById,
            List<String> takenIn,
            Watermark watermark) {}
}
