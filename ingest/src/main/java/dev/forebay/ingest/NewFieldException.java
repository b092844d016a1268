package dev.forebay.ingest;

import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;

/** Refuses a field that has no column yet, in a table that takes new ones. {@link NewColumns} can make room for it. */
public final class NewFieldException extends ForebayException {
    private static final long serialVersionUID = 1L;

    NewFieldException(String message) {
        super(ErrorCode.INVALID_ROW, message);
    }
}
