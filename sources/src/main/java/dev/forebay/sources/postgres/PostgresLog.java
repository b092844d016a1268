package dev.forebay.sources.postgres;

import static java.util.Objects.requireNonNull;

import dev.forebay.sources.capture.LogFormat;
import dev.forebay.sources.run.Delivery;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import org.apache.kafka.connect.data.Struct;

/** Debezium's PostgreSQL connector. A position is the end of a commit in the WAL. */
record PostgresLog(Map<String, String> settings, long start) implements LogFormat {
    static final Map<String, String> FIXED = Map.ofEntries(
            Map.entry("connector.class", "io.debezium.connector.postgresql.PostgresConnector"),
            Map.entry("plugin.name", "pgoutput"),
            Map.entry("snapshot.mode", "no_data"),
            Map.entry("publication.autocreate.mode", "disabled"),
            Map.entry("include.unknown.datatypes", "true"),
            Map.entry("text.type", PostgresTexts.class.getName()),
            Map.entry("slot.max.retries", "0"),
            Map.entry("status.update.interval.ms", "1000"),
            // The driver must never release what is not committed.
            Map.entry("lsn.flush.mode", "connector"));

    /** With no more than this, the connector asks for the commits after it and leaves none of them out. */
    @Override
    public Map<String, Object> startOffset() {
        return Map.of("lsn", start);
    }

    @Override
    public OptionalLong boundaryAt(Signal signal, Map<String, ?> offset) {
        return signal == Signal.END
                ? OptionalLong.of(((Number) requireNonNull(offset.get("lsn_commit"))).longValue())
                : OptionalLong.empty();
    }

    @Override
    public long originOf(Struct source) {
        return source.getInt64("txId");
    }

    @Override
    public String schemaField() {
        return "schema";
    }

    /** Its log has no statements. */
    @Override
    public List<String> rewrittenBy(String statement, String schema, List<String> named) {
        return List.of();
    }

    /** The server says nothing while it passes over a large transaction of other tables. */
    @Override
    public Duration longestSilence() {
        return Duration.ofHours(1);
    }

    @Override
    public void save(long position, Delivery delivery) {
        // The position is all that it needs.
    }

    @Override
    public void close() {
        // It holds nothing.
    }
}
