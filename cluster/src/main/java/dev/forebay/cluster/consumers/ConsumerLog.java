package dev.forebay.cluster.consumers;

import dev.forebay.master.consumers.ConsumerChange;
import dev.forebay.master.consumers.Consumers;
import dev.forebay.master.state.Decision;
import dev.forebay.master.state.Decisions;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import java.util.Optional;
import java.util.function.Function;

/** The master's log, as far as it concerns consumer groups. */
record ConsumerLog(Decisions decisions) {
    /** Returns once the change is durable, or says why it cannot be made. What is plainly refused is never logged. */
    void record(ConsumerChange change) {
        if (refusalOf(change).isPresent()) {
            decisions.sync();
            Optional<ForebayException> refusal = refusalOf(change);
            if (refusal.isPresent()) {
                throw refusal.get();
            }
        }
        try {
            decisions.decide(new Decision.OfConsumers(change));
        } catch (ForebayException failure) {
            throw failure.code() == ErrorCode.CONFLICT ? refusalOf(change).orElse(failure) : failure;
        }
    }

    /** As far as this node has heard. */
    <T> T read(Function<Consumers, T> question) {
        return decisions.state().readConsumers(question);
    }

    /** With every decision that was made before the call. */
    <T> T readLatest(Function<Consumers, T> question) {
        return decisions.sync().readConsumers(question);
    }

    private Optional<ForebayException> refusalOf(ConsumerChange change) {
        return read(consumers -> consumers.refusalOf(change));
    }
}
