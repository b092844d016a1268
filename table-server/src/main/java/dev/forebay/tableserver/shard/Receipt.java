package dev.forebay.tableserver.shard;

import dev.forebay.model.error.ForebayException;
import dev.forebay.model.service.Producers;
import org.jspecify.annotations.Nullable;

/**
 * What became of a log entry.
 *
 * @param offset of a producer's first row
 * @param refusal why it stored nothing, unless it is a repeat
 */
public record Receipt(long offset, @Nullable ForebayException refusal) {
    static final Receipt ACCEPTED = at(Producers.NO_OFFSET);

    static Receipt at(long offset) {
        return new Receipt(offset, null);
    }

    static Receipt refused(ForebayException refusal) {
        return new Receipt(Producers.NO_OFFSET, refusal);
    }
}
