package dev.forebay.model.service;

import dev.forebay.model.table.TableName;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * How a source is doing.
 *
 * @param options with their secrets hidden
 * @param completeUntil its live tables have all that the other system had then
 * @param rows stored in its life
 */
public record SourceStatus(
        String name,
        String connector,
        State state,
        Map<String, String> options,
        Optional<String> node,
        Optional<Instant> completeUntil,
        long rows,
        Optional<Failure> lastError,
        List<Table> tables) {

    /** Shown in lower case. */
    public enum State {
        STARTING,
        COPYING,
        RUNNING,
        RETRYING,
        /** By a statement. */
        PAUSED,
        /** By a record that it cannot take. */
        STOPPED
    }

    /** An error with no secret in it. */
    public record Failure(Instant time, String message) {}

    /**
     * One table or topic of the other system.
     *
     * @param note why it is paused, or what its mirror lacks
     */
    public record Table(String name, TableName mirror, State state, Instant since, Optional<String> note) {}

    public Optional<Double> lagSeconds(Instant now) {
        return completeUntil.map(time -> Math.max(0, Duration.between(time, now).toMillis()) / 1e3);
    }
}
