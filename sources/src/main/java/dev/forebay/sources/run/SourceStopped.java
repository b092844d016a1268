package dev.forebay.sources.run;

import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;

/** A failure that trying again will not mend. The source stays stopped until it is resumed. */
public final class SourceStopped extends ForebayException {
    private static final long serialVersionUID = 1L;

    public SourceStopped(String message) {
        super(ErrorCode.INVALID_ROW, message);
    }
}
