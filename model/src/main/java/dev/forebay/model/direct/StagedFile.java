package dev.forebay.model.direct;

import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.segment.SegmentFormat;
import java.io.Serializable;

/** A change segment that a task has written, and that counts only once a commit names it. */
public record StagedFile(int shard, long id, long rows, long bytes) implements Serializable {
    public static final int MAX_BYTES = 48 << 20;
    public static final int MAX_BLOCK_ROWS = 65_536;

    public StagedFile {
        if (shard < 0
                || rows < 1
                || bytes < SegmentFormat.HEADER_BYTES + SegmentFormat.TRAILER_BYTES
                || bytes > MAX_BYTES) {
            throw new ForebayException(
                    ErrorCode.INVALID_ARGUMENT,
                    "A staged file needs a shard, a row and at most %d MiB, but has shard %d, %d rows and %d bytes"
                            .formatted(MAX_BYTES >> 20, shard, rows, bytes));
        }
    }
}
