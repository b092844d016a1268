package dev.forebay.lake.layout;

import dev.forebay.lake.duckdb.TypeForm;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.TableDefinition;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.hudi.common.table.HoodieTableConfig;

/** The contents of {@code hoodie.properties}, for Hudi table version 9. */
public final class HoodieProperties {
    /** How old the lock file must be before any writer may break it. */
    public static final Duration LOCK_EXPIRY = Duration.ofMinutes(1);

    private static final Map<String, String> EVERY_TABLE = Map.ofEntries(
            Map.entry("hoodie.table.version", "9"),
            Map.entry("hoodie.table.initial.version", "9"),
            Map.entry("hoodie.table.format", "native"),
            Map.entry("hoodie.table.base.file.format", "PARQUET"),
            Map.entry("hoodie.table.timeline.timezone", "UTC"),
            Map.entry("hoodie.timeline.layout.version", "2"),
            Map.entry("hoodie.timeline.path", "timeline"),
            Map.entry("hoodie.timeline.history.path", "history"),
            Map.entry("hoodie.archivelog.folder", "history"),
            Map.entry("hoodie.populate.meta.fields", "true"),
            Map.entry("hoodie.datasource.write.drop.partition.columns", "false"),
            Map.entry("hoodie.datasource.write.hive_style_partitioning", "true"),
            Map.entry("hoodie.datasource.write.partitionpath.urlencode", "true"),
            // The rest bind a stock writer. A metadata table of its making would hide our later commits from readers.
            Map.entry("hoodie.metadata.enable", "false"),
            Map.entry("hoodie.table.services.enabled", "false"),
            Map.entry("hoodie.clean.failed.writes.policy", "LAZY"),
            Map.entry("hoodie.schema.on.read.enable", "true"),
            Map.entry("hoodie.fs.atomic_creation.support", "s3,s3a"),
            Map.entry("hoodie.write.lock.filesystem.expire", Long.toString(LOCK_EXPIRY.toMinutes())),
            Map.entry("hoodie.write.lock.client.wait_time_ms_between_retry", "100"),
            Map.entry("hoodie.write.lock.client.num_retries", "1200"),
            Map.entry(
                    "hoodie.write.lock.provider",
                    "org.apache.hudi.client.transaction.lock.FileSystemBasedLockProvider"));
    private static final Map<String, String> KEYED = Map.of(
            "hoodie.table.type",
            "MERGE_ON_READ",
            "hoodie.index.type",
            "BUCKET",
            "hoodie.write.concurrency.mode",
            "NON_BLOCKING_CONCURRENCY_CONTROL",
            // Or a bulk insert makes a second file group in a bucket.
            "hoodie.datasource.write.row.writer.enable",
            "false",
            "hoodie.spark.sql.merge.into.partial.updates",
            "false");
    private static final Map<String, String> APPEND = Map.of(
            "hoodie.table.type",
            "COPY_ON_WRITE",
            "hoodie.parquet.small.file.limit",
            "0",
            "hoodie.write.concurrency.mode",
            "OPTIMISTIC_CONCURRENCY_CONTROL");

    private HoodieProperties() {}

    public static byte[] of(TableDefinition table) throws IOException {
        Map<String, String> settings = new TreeMap<>(EVERY_TABLE);
        settings.putAll(table.isKeyed() ? KEYED : APPEND);
        settings.put(TableOwnership.TABLE_ID_KEY, table.id().toString());
        settings.put("hoodie.database.name", AvroSchemas.legal(table.name().database()));
        settings.put("hoodie.table.name", AvroSchemas.legal(table.name().table()));
        settings.put("hoodie.table.create.schema", AvroSchemas.ofTable(table));
        settings.put("hoodie.table.keygenerator.type", keyGenerator(table));
        Optional<Column> ordering = table.orderingColumn().filter(HoodieProperties::stockReadersCanOrderBy);
        settings.put("hoodie.record.merge.mode", ordering.isPresent() ? "EVENT_TIME_ORDERING" : "COMMIT_TIME_ORDERING");
        ordering.ifPresent(column -> settings.put("hoodie.table.ordering.fields", column.lakeName()));
        if (!table.partitionColumns().isEmpty()) {
            settings.put("hoodie.table.partition.fields", names(table.partitionColumns()));
        }
        if (table.isKeyed()) {
            settings.put("hoodie.table.recordkey.fields", names(table.recordKeyColumns()));
            settings.put(
                    "hoodie.bucket.index.num.buckets",
                    Integer.toString(table.options().buckets()));
        }
        Properties properties = new Properties();
        settings.forEach(properties::setProperty);
        properties.setProperty("hoodie.table.checksum", Long.toString(HoodieTableConfig.generateChecksum(properties)));
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        properties.store(bytes, null);
        return bytes.toByteArray();
    }

    private static String keyGenerator(TableDefinition table) {
        if (table.partitionColumns().isEmpty()) {
            return "NON_PARTITION";
        }
        return table.partitionColumns().size() == 1 && table.recordKeyColumns().size() <= 1 ? "SIMPLE" : "COMPLEX";
    }

    private static String names(List<Column> columns) {
        return columns.stream().map(Column::lakeName).collect(Collectors.joining(","));
    }

    /**
     * Hudi's Spark reader keeps a text ordering value in a buffer that the next row of the block overwrites. So Hudi is
     * not told of such a column: it lets the later change win, and is given only winners.
     */
    public static boolean stockReadersCanOrderBy(Column ordering) {
        return !TypeForm.STORED.nameOf(ordering.type()).equals("VARCHAR");
    }
}
