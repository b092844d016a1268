package dev.forebay.model.service;

import dev.forebay.model.table.TableName;
import java.time.Instant;

/**
 * Something about a table that a person should look at: one row of {@code system.alarms}.
 *
 * @param message names the cause, what Forebay has done about it, and what is left to do
 */
public record Alarm(TableName table, Instant since, String message) {}
