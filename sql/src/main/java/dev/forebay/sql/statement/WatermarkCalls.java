package dev.forebay.sql.statement;

import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.service.Catalog;
import dev.forebay.model.service.TableServices;
import dev.forebay.model.table.Durations;
import dev.forebay.model.table.EventTimeOptions;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.value.Micros;
import dev.forebay.model.value.Times;
import dev.forebay.sql.duckdb.Run;
import dev.forebay.sql.query.QueryPlanner;
import dev.forebay.sql.syntax.Procedure.Parameter;
import dev.forebay.sql.syntax.Statement;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Optional;

/** Runs {@code CALL heartbeat} and {@code CALL await_complete}. */
final class WatermarkCalls {
    /** The owner wakes a waiting call at once. Between these, it notices that it was cancelled. */
    private static final Duration ONE_WAIT = Duration.ofMillis(500);

    private static final String DEFAULT_TIMEOUT = "1d";

    private final Catalog catalog;
    private final TableServices services;
    private final QueryPlanner planner;

    WatermarkCalls(Catalog catalog, TableServices services, QueryPlanner planner) {
        this.catalog = catalog;
        this.services = services;
        this.planner = planner;
    }

    void heartbeat(Statement.Call call, Run run) {
        Optional<Integer> shard =
                Optional.ofNullable(call.arguments().get(Parameter.SHARD)).map(Integer::parseInt);
        TableDefinition table = catalog.table(call.table());
        table.checkTakesWrites();
        services.heartbeat(table, timeOf(call, run), shard);
    }

    /** It outlasts a failover, or storage that is down. */
    void awaitComplete(Statement.Call call, Run run) {
        TableDefinition table = catalog.table(call.table());
        EventTimeOptions.watermarkTypeOf(table);
        Instant time = timeOf(call, run);
        String given = call.arguments().getOrDefault(Parameter.TIMEOUT, DEFAULT_TIMEOUT);
        Duration timeout = Durations.parse("The timeout", given);
        run.leavePlace();
        long startNanos = System.nanoTime();
        String cause;
        do {
            run.check();
            try {
                if (services.awaitComplete(table, time, Collections.min(List.of(ONE_WAIT, timeout)))) {
                    return;
                }
                cause = "Its view $watermarks shows how far it is";
            } catch (ForebayException failure) {
                if (!failure.isRetriable()) {
                    throw failure;
                }
                cause = failure.getMessage();
                run.pause(ONE_WAIT);
            }
        } while (Duration.ofNanos(System.nanoTime() - startNanos).compareTo(timeout) < 0);
        throw new ForebayException(
                ErrorCode.LIMIT_EXCEEDED,
                "Table %s was not complete until %s within %s. %s".formatted(table.name(), time, given, cause));
    }

    private Instant timeOf(Statement.Call call, Run run) {
        Instant time = planner.evaluateTime(call.argument(Parameter.TIMESTAMP), run);
        // Any earlier time, such as -infinity, has become the earliest.
        if (!time.isAfter(Micros.toInstant(Times.MIN_MICROS)) || time.isAfter(Micros.toInstant(Times.MAX_MICROS))) {
            throw new ForebayException(
                    ErrorCode.INVALID_ARGUMENT,
                    "CALL " + call.procedure() + " takes a time after 0001-01-01 and before the year 10000");
        }
        return time;
    }
}
