package dev.forebay.cluster.query;

import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.sql.duckdb.Runs;
import java.util.function.Supplier;

/** A read stores nothing, so one whose node is lost can always be asked for again. */
final class Reads {
    private Reads() {}

    static ForebayException repeatable(ForebayException failure) {
        return failure.code() == ErrorCode.OUTCOME_UNKNOWN || failure instanceof Runs.ShuttingDown
                ? new ForebayException(ErrorCode.NOT_OWNER, failure.getMessage(), failure)
                : failure;
    }

    static <T> T repeatably(Supplier<T> read) {
        try {
            return read.get();
        } catch (ForebayException failure) {
            throw repeatable(failure);
        }
    }
}
