package dev.forebay.master.consumers;

import dev.forebay.model.consumers.GroupLimits;
import dev.forebay.model.consumers.ShardOffset;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;

/** Counts offsets as their limits do. */
final class Tally {
    private long offsets;
    private long metadataChars;

    void add(ShardOffset offset) {
        offsets++;
        metadataChars += offset.metadata().length();
    }

    void remove(ShardOffset offset) {
        offsets--;
        metadataChars -= offset.metadata().length();
    }

    /**
     * Refuses these changes if they add to what is then over a limit. So a group that only moves its offsets on is never
     * refused.
     */
    void checkFitsBeside(Tally committed, Tally staged) {
        if (offsets > 0 && offsets + committed.offsets + staged.offsets > GroupLimits.MAX_OFFSETS) {
            throw new ForebayException(
                    ErrorCode.LIMIT_EXCEEDED,
                    "Consumer groups may keep %d offsets in all; delete groups that are no longer used"
                            .formatted(GroupLimits.MAX_OFFSETS));
        }
        if (metadataChars > 0
                && metadataChars + committed.metadataChars + staged.metadataChars
                        > GroupLimits.MAX_ALL_METADATA_CHARS) {
            throw new ForebayException(
                    ErrorCode.LIMIT_EXCEEDED,
                    "The offsets of consumer groups may have %d characters of metadata in all"
                            .formatted(GroupLimits.MAX_ALL_METADATA_CHARS));
        }
    }
}
