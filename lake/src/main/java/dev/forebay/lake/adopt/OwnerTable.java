package dev.forebay.lake.adopt;

import static java.util.Objects.requireNonNull;

import dev.forebay.disk.UriPath;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import org.apache.avro.Schema;
import org.apache.hadoop.conf.Configuration;
import org.apache.hudi.common.config.RecordMergeMode;
import org.apache.hudi.common.engine.HoodieLocalEngineContext;
import org.apache.hudi.common.fs.FSUtils;
import org.apache.hudi.common.model.HoodieFileFormat;
import org.apache.hudi.common.schema.HoodieSchema;
import org.apache.hudi.common.table.HoodieTableConfig;
import org.apache.hudi.common.table.HoodieTableMetaClient;
import org.apache.hudi.common.table.HoodieTableVersion;
import org.apache.hudi.common.table.TableSchemaResolver;
import org.apache.hudi.internal.schema.InternalSchema;
import org.apache.hudi.internal.schema.utils.SerDeHelper;
import org.apache.hudi.metadata.FileSystemBackedTableMetadata;
import org.apache.hudi.storage.StoragePath;
import org.apache.hudi.storage.hadoop.HadoopStorageConfiguration;

/** Somebody else's Hudi table as stock Hudi sees it at one moment. Nothing here writes. */
final class OwnerTable {
    private final Path root;
    private final HoodieTableMetaClient client;
    private final HoodieTableConfig config;

    OwnerTable(Configuration hadoop, Path root) {
        this.root = root;
        client = HoodieTableMetaClient.builder()
                .setConf(new HadoopStorageConfiguration(hadoop, true))
                .setBasePath(storagePath(root))
                .build();
        config = client.getTableConfig();
    }

    /** Names the scheme, so that Hadoop's default file system has no say. */
    static StoragePath storagePath(Path path) {
        return new StoragePath(UriPath.isRemote(path) ? path.toString() : "file://" + path);
    }

    Path root() {
        return root;
    }

    HoodieTableMetaClient client() {
        return client;
    }

    HoodieTableConfig config() {
        return config;
    }

    /** Why its rows cannot be read, if that is so. */
    Optional<String> obstacle() {
        if (config.getTableVersion().lesserThan(HoodieTableVersion.SIX)) {
            return Optional.of("its table version is %d, and versions 6 to 9 are supported"
                    .formatted(config.getTableVersion().versionCode()));
        }
        if (config.getBaseFileFormat() != HoodieFileFormat.PARQUET || config.isMultipleBaseFileFormatsEnabled()) {
            return Optional.of("only tables whose base files are all Parquet are supported");
        }
        if (config.getBootstrapBasePath().isPresent()) {
            return Optional.of("it is bootstrapped from files in another folder, which is not supported");
        }
        return Optional.empty();
    }

    /** Before version 8, a log file is named for its base file, and can hold blocks of many commits. */
    boolean sharesLogFiles() {
        return config.getTableVersion().lesserThan(HoodieTableVersion.EIGHT);
    }

    /** Relative to the table's folder. */
    String timelineFolder() {
        return FSUtils.getRelativePartitionPath(client.getBasePath(), client.getTimelinePath());
    }

    List<String> keyFields() {
        return names(config.getRecordKeyFields().orElse(new String[0]));
    }

    List<String> partitionFields() {
        return names(config.getPartitionFields().orElse(new String[0]));
    }

    /** Whether a partition is a period of time, rather than a value. */
    boolean partitionsByPeriod() {
        String generator = Objects.requireNonNullElse(config.getKeyGeneratorClassName(), "");
        return generator.contains("TimestampBased")
                || config.getStringOrDefault(HoodieTableConfig.PARTITION_FIELDS, "")
                        .toUpperCase(Locale.ROOT)
                        .contains(":TIMESTAMP");
    }

    RecordMergeMode mergeMode() {
        if (!sharesLogFiles() && config.getRecordMergeMode() != null) {
            return config.getRecordMergeMode();
        }
        return HoodieTableConfig.inferMergingConfigsForPreV9Table(
                        config.getRecordMergeMode(),
                        config.getPayloadClass(),
                        config.getRecordMergeStrategyId(),
                        config.getOrderingFieldsStr().orElse(null),
                        config.getTableVersion())
                .getLeft();
    }

    boolean replacesWholeRows() {
        return mergeMode() != RecordMergeMode.CUSTOM
                && config.getPartialUpdateMode().isEmpty();
    }

    /** That of its latest commit. */
    OwnerSchema schema() throws IOException {
        TableSchemaResolver resolver = new TableSchemaResolver(client);
        HoodieSchema table =
                resolver.getTableSchemaIfPresent(config.populateMetaFields()).orElse(null);
        if (table == null) {
            throw new FileNotFoundException("The Hudi table has neither a commit nor a schema");
        }
        InternalSchema internal =
                resolver.getTableInternalSchemaFromCommitMetadata().orElse(null);
        boolean byId = internal != null && !internal.isEmptySchema();
        return new OwnerSchema(
                withFolderTypes(table.toAvroSchema()).toString(),
                byId ? readableJson(requireNonNull(internal)) : null,
                byId ? Long.toString(requireNonNull(internal).schemaId()) : "",
                config.shouldDropPartitionColumns() ? partitionFields() : List.of(),
                Boolean.parseBoolean(config.getHiveStylePartitioningEnable()),
                Boolean.parseBoolean(config.getUrlEncodePartitioning()),
                replacesWholeRows());
    }

    /** From the folders, since a metadata table may be stale or missing. */
    List<String> partitions() throws IOException {
        return listing().getAllPartitionPaths();
    }

    FileSystemBackedTableMetadata listing() {
        return new FileSystemBackedTableMetadata(
                new HoodieLocalEngineContext(client.getStorageConf()),
                config,
                client.getStorage(),
                client.getBasePath().toString());
    }

    /** Hudi takes a dropped partition field for text, though the table may have been made with a type for it. */
    private Schema withFolderTypes(Schema table) {
        HoodieSchema created = config.getTableCreateSchema().orElse(null);
        if (!config.shouldDropPartitionColumns() || created == null || partitionsByPeriod()) {
            return table;
        }
        return OwnerColumns.withFields(
                table,
                table.getFields().stream()
                        .map(field -> partitionFields().contains(field.name())
                                ? Objects.requireNonNullElse(
                                        created.toAvroSchema().getField(field.name()), field)
                                : field)
                        .toList());
    }

    /** Hudi writes some types with hyphens, and reads them only with underscores. No field's name has a hyphen. */
    private static String readableJson(InternalSchema schema) {
        return SerDeHelper.toJson(schema).replace('-', '_');
    }

    private static List<String> names(String[] fields) {
        return Arrays.stream(fields)
                .map(String::strip)
                .filter(name -> !name.isEmpty())
                .distinct()
                .toList();
    }
}
