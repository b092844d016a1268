package dev.forebay.gateway.kafka.admin;

import dev.forebay.gateway.kafka.api.KafkaErrors;
import dev.forebay.gateway.kafka.api.Refusal;
import java.util.Collection;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.requests.ApiError;

/** Carries out the parts of one request, each of which succeeds or fails alone. */
final class Outcomes {
    private final Set<Object> repeated = new HashSet<>();
    private final long timeoutNanos;
    private final long startNanos = System.nanoTime();

    /**
     * @param subjects what each part is about
     * @param timeoutMillis after which no further part begins; none unless it is positive
     */
    Outcomes(Collection<?> subjects, int timeoutMillis) {
        timeoutNanos = timeoutMillis > 0 ? TimeUnit.MILLISECONDS.toNanos(timeoutMillis) : Long.MAX_VALUE;
        Set<Object> seen = new HashSet<>();
        subjects.stream().filter(subject -> !seen.add(subject)).forEach(repeated::add);
    }

    ApiError of(Object subject, Runnable part) {
        try {
            if (repeated.contains(subject)) {
                throw new Refusal(Errors.INVALID_REQUEST, "The request names " + subject + " more than once");
            }
            if (System.nanoTime() - startNanos > timeoutNanos) {
                throw new Refusal(
                        Errors.REQUEST_TIMED_OUT, "The request's time ran out before " + subject + " had its turn");
            }
            part.run();
            return ApiError.NONE;
        } catch (RuntimeException failure) {
            return KafkaErrors.of(failure);
        }
    }
}
