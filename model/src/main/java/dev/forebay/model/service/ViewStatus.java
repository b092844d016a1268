package dev.forebay.model.service;

import java.time.Instant;
import java.time.temporal.ChronoUnit;

/**
 * What a materialized view's owner is doing about it.
 *
 * @param behind the changes of its sources that its present round takes in
 */
public record ViewStatus(State state, String reason, long behind, Instant since) {
    public enum State {
        /** Its owner has not had a round yet, or is a standby. */
        WAITING,
        BUILDING,
        FOLLOWING,
        CURRENT,
        RETRYING,
        PAUSED
    }

    public ViewStatus(State state, String reason, long behind) {
        this(state, reason, behind, Instant.now().truncatedTo(ChronoUnit.MICROS));
    }
}
