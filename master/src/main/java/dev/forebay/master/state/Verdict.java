package dev.forebay.master.state;

import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;

/** What became of a decision, and its number if it was made. */
public record Verdict(MasterState.Outcome outcome, long number) {
    /** The number, or the error that {@link Decisions#decide} describes. */
    public long numberOf(Decision decision) {
        String step = (decision instanceof Decision.ByOwner fenced ? fenced.decision() : decision)
                .getClass()
                .getSimpleName();
        return switch (outcome) {
            case MADE -> number;
            case CONFLICT ->
                throw new ForebayException(
                        ErrorCode.CONFLICT, "The catalog changed before the step %s could take effect".formatted(step));
            case NOT_OWNER ->
                throw new ForebayException(
                        ErrorCode.NOT_OWNER, "The step %s is up to another node by now".formatted(step));
        };
    }
}
