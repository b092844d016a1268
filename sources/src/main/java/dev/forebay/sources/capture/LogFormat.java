package dev.forebay.sources.capture;

import dev.forebay.sources.run.Delivery;
import java.time.Duration;
import java.util.List;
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

    /**
     * The tables whose rows a statement can have changed with no changes in the log.
     *
     * @param named those that Debezium says it is about
     */
    List<String> rewrittenBy(String statement, String schema, List<String> named);

    /** How long the connector may say nothing before its connection counts as lost. */
    Duration longestSilence();

    /** Saves what else is needed to read on from this position. */
    void save(long position, Delivery delivery);

    @Override
    void close();
}
