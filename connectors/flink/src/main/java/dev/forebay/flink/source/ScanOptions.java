package dev.forebay.flink.source;

import dev.forebay.flink.table.ConnectorOptions;
import dev.forebay.flink.table.OptionValues;
import dev.forebay.flink.table.RateLimit;
import dev.forebay.flink.table.TableLink;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.service.Start;
import java.io.Serializable;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import org.apache.flink.configuration.ReadableConfig;
import org.jspecify.annotations.Nullable;

/**
 * Which rows of a table a source reads, and how.
 *
 * @param start as {@link Start#parse} reads it
 * @param end likewise: where a bounded read of changes stops
 * @param at the time of a snapshot of the past
 */
record ScanOptions(
        String start,
        String end,
        @Nullable Instant at,
        boolean batchJob,
        boolean bounded,
        boolean ignoreDeletes,
        Duration lease,
        RateLimit rateLimit)
        implements Serializable {

    static ScanOptions of(TableLink table, ReadableConfig options, boolean batchJob) {
        Optional<String> end = options.getOptional(ConnectorOptions.SCAN_END);
        Optional<String> at = options.getOptional(ConnectorOptions.SCAN_AT);
        Start usual = table.isChanges() ? Start.Named.EARLIEST : Start.Named.SNAPSHOT;
        ScanOptions scan = new ScanOptions(
                options.getOptional(ConnectorOptions.SCAN_START)
                        .map(Start::parse)
                        .orElse(usual)
                        .toString(),
                end.map(Start::parse).orElse(Start.Named.LATEST).toString(),
                at.map(OptionValues::instant).orElse(null),
                batchJob,
                batchJob || options.get(ConnectorOptions.SCAN_BOUNDED) || end.isPresent() || at.isPresent(),
                options.get(ConnectorOptions.SCAN_IGNORE_DELETES),
                options.get(ConnectorOptions.SCAN_LEASE),
                RateLimit.of(options, ConnectorOptions.SCAN_RATE_LIMIT));
        if (table.isChanges()
                && (scan.readsSnapshot() || at.isPresent() || Start.parse(scan.end) == Start.Named.SNAPSHOT)) {
            throw invalid("%s has no snapshot; bound it with 'scan.start' and 'scan.end'".formatted(table));
        }
        if (!table.isChanges() && scan.bounded && (!scan.readsSnapshot() || end.isPresent())) {
            throw invalid(
                    "A bounded read of %s gives its snapshot; leave out 'scan.end' and let 'scan.start' be 'snapshot', or read its $changes"
                            .formatted(table));
        }
        return scan;
    }

    boolean readsSnapshot() {
        return Start.parse(start) == Start.Named.SNAPSHOT;
    }

    private static ForebayException invalid(String message) {
        return new ForebayException(ErrorCode.INVALID_ARGUMENT, message);
    }
}
