package dev.forebay.sources.capture;

import dev.forebay.sources.run.Delivery;
import java.time.Duration;
import java.util.Map;
import java.util.OptionalLong;
import org.apache.kafka.connect.data.Struct;

/** What differs between Debezium's connectors, for one reading of a log. */
public interface LogFormat extends AutoCloseable {
    /** The records of Debezium that are no changes. */
    enum Signal {
        BEGIN,
        END,
        /** Only those between transactions. */
        HEARTBEAT
    }

    Map<String, String> settings();

    /** In Debezium's terms. */
    Map<String, Object> startOffset();

    /** The position of a record that lies between two transactions, and from which the log can be read again. */
    OptionalLong boundaryAt(Signal signal, Map<String, ?> offset);

    /** As {@link LogEvent.Change#origin}, of a change's field {@code source}. */
    long originOf(Struct source);

    /** The field of {@code source} that names a table's schema. */
    String schemaField();

    /** Whether a statement can have changed its tables' rows with no changes in the log. */
    boolean rewrites(String statement);

    /** How long the connector may say nothing before its connection counts as lost. */
    Duration longestSilence();

    /** Saves what else is needed to read on from this position. */
    void save(long position, Delivery delivery);

    @Override
    void close();
}
