package dev.forebay.model.service;

import dev.forebay.model.table.TableName;
import java.time.Instant;
import java.time.temporal.ChronoUnit;

/**
 * Something about a table that a person should look at: one row of {@code system.alarms}.
 *
 * @param message names the cause, what Forebay has done about it, and what is left to do
 */
public record Alarm(TableName table, Instant since, String message) {
    public Alarm {
        // No SQL type is finer than a microsecond.
        since = since.truncatedTo(ChronoUnit.MICROS);
    }
}
