package dev.forebay.model.table;

import dev.forebay.model.error.ForebayException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;

/**
 * An append table whose rows are Kafka records, byte for byte. A record stays in the shard to which it was sent. A NULL
 * key, value or header value is Kafka's null, a NULL timestamp is its -1, and NULL headers are none.
 */
public final class RawTopic {
    // The places of the columns.
    public static final int KEY = 0;
    public static final int VALUE = 1;
    public static final int HEADERS = 2;
    public static final int TIMESTAMP = 3;

    /** A list, since headers have an order and may repeat a key. */
    private static final ColumnType HEADER_LIST = new ColumnType.ListOf(new ColumnType.StructOf(List.of(
            new ColumnType.Member("key", ColumnType.Scalar.VARCHAR),
            new ColumnType.Member("value", ColumnType.Scalar.BLOB))));

    private static final List<TableSpec.ColumnSpec> COLUMNS = List.of(
            new TableSpec.ColumnSpec("key", ColumnType.Scalar.BLOB, true),
            new TableSpec.ColumnSpec("value", ColumnType.Scalar.BLOB, true),
            new TableSpec.ColumnSpec("headers", HEADER_LIST, true),
            new TableSpec.ColumnSpec("timestamp", ColumnType.Scalar.TIMESTAMPTZ, true));

    /** The retention that stands for Kafka's -1. */
    public static final Duration FOR_EVER = Duration.ofDays(36_500);

    private static final Duration USUAL_RETENTION = new TableOptions(Map.of()).changelogRetention();

    private RawTopic() {}

    /** A retention with no end means nothing to a compacted topic in Kafka, so it must not put off compaction here. */
    public static Duration compactedAfter(TableOptions options) {
        return options.changelogRetention().equals(FOR_EVER) ? USUAL_RETENTION : options.changelogRetention();
    }

    /** @param options any others of the table, such as {@link TableOptions#CLEANUP_POLICY} */
    public static TableSpec spec(TableName name, int partitions, Map<String, String> options) {
        Map<String, String> all = new TreeMap<>(options);
        all.put(TableOptions.TOPIC, "raw");
        all.put(TableOptions.SHARDS, Integer.toString(partitions));
        return new TableSpec(name, COLUMNS, List.of(), List.of(), all);
    }

    /** The change that gives a raw topic this many partitions in all. */
    public static TableChange growTo(int partitions) {
        return new TableChange.SetOptions(Map.of(TableOptions.SHARDS, Integer.toString(partitions)));
    }

    static void check(TableDefinition table, Function<String, ForebayException> refusal) {
        if (!table.isRawTopic()) {
            if (table.options().given().containsKey(TableOptions.CLEANUP_POLICY)) {
                throw refusal.apply("option 'cleanup.policy' needs 'topic' = 'raw'");
            }
            return;
        }
        List<TableSpec.ColumnSpec> columns = table.columns().stream()
                .map(column -> new TableSpec.ColumnSpec(column.name(), column.type(), column.nullable()))
                .toList();
        if (!columns.equals(COLUMNS)
                || table.isKeyed()
                || !table.partitionColumns().isEmpty()) {
            throw refusal.apply(
                    "a raw topic has exactly the columns (key BLOB, value BLOB, headers %s, timestamp TIMESTAMPTZ), with no NOT NULL, PRIMARY KEY or PARTITIONED BY"
                            .formatted(HEADER_LIST));
        }
    }
}
