package dev.forebay.gateway.kafka.api;

import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import org.apache.kafka.common.protocol.Errors;

/** A refusal for which the protocol has an exact error. */
public final class Refusal extends ForebayException {
    private static final long serialVersionUID = 1L;

    private final Errors error;

    public Refusal(Errors error, String message) {
        super(ErrorCode.INVALID_ARGUMENT, message);
        this.error = error;
    }

    public Errors error() {
        return error;
    }
}
