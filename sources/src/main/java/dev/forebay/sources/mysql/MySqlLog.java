package dev.forebay.sources.mysql;

import static java.util.Objects.requireNonNull;

import dev.forebay.sources.capture.LogFormat;
import dev.forebay.sources.database.TableShape;
import dev.forebay.sources.run.Delivery;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.kafka.connect.data.Struct;

/** Debezium's MySQL connector. A position is the number of a file of the binary log, and then an offset in it. */
final class MySqlLog implements LogFormat {
    /** Where the server and the databases are saved, of which the position and the history speak. */
    static final String SUBJECT = "subject";

    private static final int OFFSET_BITS = 36;

    private static final Map<String, String> FIXED = Map.ofEntries(
            Map.entry("connector.class", "io.debezium.connector.mysql.MySqlConnector"),
            Map.entry("snapshot.locking.mode", "none"),
            Map.entry("gtid.ignore.on.recovery", "true"),
            Map.entry("text.type", MySqlTexts.class.getName()),
            // In any other mode a day that does not exist ends the connector.
            Map.entry("time.precision.mode", "structured"),
            Map.entry("schema.history.internal", TableHistory.class.getName()),
            Map.entry("schema.history.internal.skip.unparseable.ddl", "true"),
            Map.entry("schema.history.internal.store.only.captured.databases.ddl", "true"),
            // Only a heartbeat tells the position after the last transaction. The server sends one when it has nothing
            // else.
            Map.entry("heartbeat.interval.ms", "1"),
            Map.entry("connect.keep.alive.interval.ms", "125"),
            // A new connection of its own would begin within a transaction.
            Map.entry("connect.keep.alive", "false"),
            Map.entry("use.nongraceful.disconnect", "true"),
            Map.entry("binlog.net.write.timeout", "3600"));

    private static final Pattern HARMLESS =
            Pattern.compile("(?is)\\s*(/\\*.*?\\*/\\s*)*+(CREATE|DROP\\s+INDEX|ANALYZE|OPTIMIZE|GRANT|REVOKE)\\b.*");
    private static final Pattern REWRITING = Pattern.compile(
            "(?i)\\b(DROP(?!\\s+(INDEX|KEY|FOREIGN|CHECK|CONSTRAINT)\\b)|DEFAULT(?!\\s+NULL\\b)|CHANGE|MODIFY|RENAME|EXCHANGE|TRUNCATE|DISCARD|IMPORT|CONVERT)\\b");

    /** The log's client writes to Java's own log, which forgets the level of a logger that nobody holds. */
    private static final Logger CLIENT_LOG = Logger.getLogger("com.github.shyiko.mysql.binlog");

    static {
        CLIENT_LOG.setLevel(Level.OFF);
    }

    private static final Pattern EXCHANGED =
            Pattern.compile("(?i)\\bWITH\\s+TABLE\\s+(?:(`[^`]+`|[^\\s.`]+)\\s*\\.\\s*)?(`[^`]+`|[^\\s.`;]+)");

    private final Map<String, String> settings;
    private final TableHistory.Book history;
    private final String file;
    private final long start;
    private final String subject;

    MySqlLog(Map<String, String> own, Map<String, String> saved, String file, long start, String subject) {
        this.file = file;
        this.start = start;
        this.subject = subject;
        history = new TableHistory.Book(saved);
        settings = new HashMap<>(FIXED);
        settings.putAll(own);
        settings.put("snapshot.mode", history.isEmpty() ? "recovery" : "no_data");
        settings.put(TableHistory.SETTING, history.open());
    }

    static long positionOf(String file, long offset) {
        return (Long.parseLong(file.substring(file.lastIndexOf('.') + 1)) << OFFSET_BITS) | offset;
    }

    static long offsetOf(long position) {
        return position & ((1L << OFFSET_BITS) - 1);
    }

    static boolean isIn(long position, String file, long size) {
        return position >= positionOf(file, 0) && position <= positionOf(file, size);
    }

    @Override
    public Map<String, String> settings() {
        return settings;
    }

    @Override
    public Map<String, Object> startOffset() {
        return Map.of("file", file, "pos", offsetOf(start));
    }

    /** The record of a commit still has the position of its transaction's start. */
    @Override
    public OptionalLong boundaryAt(Signal signal, Map<String, ?> offset) {
        return signal == Signal.END || offset.get("snapshot") != null
                ? OptionalLong.empty()
                : OptionalLong.of(Math.max(
                        start,
                        positionOf(
                                String.valueOf(offset.get("file")),
                                ((Number) requireNonNull(offset.get("pos"))).longValue())));
    }

    /** A snapshot lies between two transactions, so any position within one tells its side. */
    @Override
    public long originOf(Struct source) {
        return positionOf(source.getString("file"), source.getInt64("pos"));
    }

    @Override
    public String schemaField() {
        return "db";
    }

    @Override
    public List<String> rewrittenBy(String statement, String schema, List<String> named) {
        if (HARMLESS.matcher(statement).matches()
                || !REWRITING.matcher(statement).find()) {
            return List.of();
        }
        Stream<String> exchanged = EXCHANGED
                .matcher(statement)
                .results()
                .map(found -> TableShape.nameOf(Objects.requireNonNullElse(found.group(1), schema), found.group(2))
                        .replace("`", ""));
        return Stream.concat(named.stream().map(table -> TableShape.nameOf(schema, table)), exchanged)
                .toList();
    }

    @Override
    public Duration longestSilence() {
        return Duration.ofSeconds(30);
    }

    @Override
    public void save(long position, Delivery delivery) {
        delivery.save(SUBJECT, subject);
        history.save(position, delivery);
    }

    @Override
    public void close() {
        history.close();
    }
}
