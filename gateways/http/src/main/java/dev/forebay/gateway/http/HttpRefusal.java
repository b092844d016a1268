package dev.forebay.gateway.http;

import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;

/** A refusal for which HTTP has a more exact status than its code's. */
final class HttpRefusal extends ForebayException {
    private static final long serialVersionUID = 1L;

    private final int status;

    HttpRefusal(int status, ErrorCode code, String message) {
        super(code, message);
        this.status = status;
    }

    int status() {
        return status;
    }
}
