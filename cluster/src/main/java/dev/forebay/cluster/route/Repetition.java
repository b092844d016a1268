package dev.forebay.cluster.route;

import dev.forebay.cluster.owner.Owner;
import dev.forebay.cluster.owner.Routes;
import dev.forebay.master.state.MasterState;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.ToIntFunction;

/**
 * One step that is repeated even after a lost answer, because a second run of it does no harm. Once an answer has been
 * lost, no later failure may pass for "nothing was done".
 */
final class Repetition<T> {
    private final Evidence<T> evidence;
    private boolean repeated;
    private boolean inDoubt;

    /** Tells whether an earlier attempt has succeeded, and with what result. */
    interface Evidence<T> {
        Optional<T> ofSuccess(boolean answerWasLost);
    }

    /** For a step whose second run gives the answer of the first. */
    Repetition() {
        this(answerWasLost -> Optional.empty());
    }

    Repetition(Evidence<T> evidence) {
        this.evidence = evidence;
    }

    T run(DecidedRoutes routes, ToIntFunction<MasterState> group, Function<Owner, T> here, Routes.There<T> there) {
        try {
            try {
                return routes.toChosen(
                        group,
                        owner -> attempt(() -> here.apply(owner)),
                        (node, asked) -> attempt(() -> there.at(node, asked)));
            } catch (ForebayException failure) {
                // The earlier attempt may have got there just before this one.
                return (isVerdict(failure) ? earlierSuccess() : Optional.<T>empty()).orElseThrow(() -> failure);
            }
        } catch (ForebayException failure) {
            throw inDoubt ? afterLostAnswer(failure) : failure;
        }
    }

    /** What to report of a failure that followed a lost answer. */
    static ForebayException afterLostAnswer(ForebayException failure) {
        return isVerdict(failure) || failure.code() == ErrorCode.OUTCOME_UNKNOWN ? failure : unknown(failure);
    }

    static ForebayException unknown(ForebayException failure) {
        return new ForebayException(
                ErrorCode.OUTCOME_UNKNOWN,
                "The request may or may not have taken effect. " + failure.getMessage(),
                failure);
    }

    /** Whether every attempt would have been refused alike. Limits can differ between nodes. */
    private static boolean isVerdict(ForebayException failure) {
        ErrorCode code = failure.code();
        return code.kind() == ErrorCode.Kind.USER && code != ErrorCode.CANCELLED && code != ErrorCode.LIMIT_EXCEEDED;
    }

    private T attempt(Supplier<T> step) {
        return earlierSuccess().orElseGet(() -> {
            try {
                return step.get();
            } catch (ForebayException failure) {
                if (failure.code() != ErrorCode.NOT_OWNER && failure.code() != ErrorCode.OUTCOME_UNKNOWN) {
                    throw failure;
                }
                repeated = true;
                inDoubt |= failure.code() == ErrorCode.OUTCOME_UNKNOWN;
                throw new ForebayException(ErrorCode.NOT_OWNER, failure.getMessage(), failure);
            }
        });
    }

    private Optional<T> earlierSuccess() {
        return repeated ? evidence.ofSuccess(inDoubt) : Optional.empty();
    }
}
