package dev.forebay.gateway.kafka.fetch;

import dev.forebay.gateway.kafka.api.KafkaErrors;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import org.apache.kafka.common.protocol.Errors;

/** Consumers expect only a few errors of a partition, and stop at any other. */
final class ReadErrors {
    private ReadErrors() {}

    static Errors of(RuntimeException failure) {
        Errors error = KafkaErrors.of(failure).error();
        if (ForebayException.from(failure).code() == ErrorCode.CORRUPT_DATA) {
            return Errors.CORRUPT_MESSAGE;
        }
        return error == Errors.REQUEST_TIMED_OUT ? Errors.NOT_LEADER_OR_FOLLOWER : error;
    }
}
