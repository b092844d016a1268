package dev.forebay.sql.view.plan;

import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;

/** The refusal of a query that cannot be kept up from its sources' changes. */
public final class NotIncremental {
    private NotIncremental() {}

    public static ForebayException because(String reason) {
        return new ForebayException(
                ErrorCode.UNSUPPORTED,
                "The view cannot be kept up incrementally: %s. Add WITH ('refresh' = '1m') to run its query afresh at an interval"
                        .formatted(reason));
    }

    static ForebayException having(String construct) {
        return because("its query has " + construct);
    }
}
