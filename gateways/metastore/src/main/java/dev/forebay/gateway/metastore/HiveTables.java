package dev.forebay.gateway.metastore;

import dev.forebay.model.table.ColumnType.Member;
import dev.forebay.model.table.ColumnType.Scalar;
import dev.forebay.model.table.Names;
import dev.forebay.model.table.TableDefinition;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.hadoop.hive.metastore.api.FieldSchema;
import org.apache.hadoop.hive.metastore.api.SerDeInfo;
import org.apache.hadoop.hive.metastore.api.StorageDescriptor;
import org.apache.hadoop.hive.metastore.api.Table;

/** A table as a Hive metastore holds one, in the form that Hudi's own sync gives it. */
final class HiveTables {
    static final String TYPE = "EXTERNAL_TABLE";
    static final String COMMENT = "Kept by Forebay";
    static final String WAREHOUSE_KEY = "forebay.warehouse";
    static final String ID_KEY = "forebay.table.id";
    static final String VERSION_KEY = "forebay.schema.version";
    static final String SPARK_SCHEMA_KEY = "spark.sql.sources.schema";
    static final String OWNER = "forebay";

    private static final List<String> META_COLUMNS = List.of(
            "_hoodie_commit_time",
            "_hoodie_commit_seqno",
            "_hoodie_record_key",
            "_hoodie_partition_path",
            "_hoodie_file_name");

    /** The longest value of a parameter that every metastore's database takes. */
    private static final int MAX_PARAMETER_LENGTH = 4000;

    /** Without these, Spark commits a write and then fails, as it tries to sync the table to the metastore. */
    private static final Map<String, String> NO_SYNC =
            Map.of("hoodie.datasource.meta.sync.enable", "false", "hoodie.datasource.hive_sync.enable", "false");

    private HiveTables() {}

    static Table of(TableDefinition definition, Places places) {
        Table table = new Table();
        table.setDbName(Names.fold(definition.name().database()));
        table.setTableName(Names.fold(definition.name().table()));
        table.setOwner(OWNER);
        table.setTableType(TYPE);
        table.setPartitionKeys(inHive(partitionColumns(definition)));
        table.setSd(storage(definition, places.of(definition)));
        Map<String, String> parameters = new TreeMap<>(NO_SYNC);
        parameters.put("EXTERNAL", "TRUE");
        // Hive would count every version of every file.
        parameters.put("DO_NOT_UPDATE_STATS", "true");
        parameters.put("comment", COMMENT);
        parameters.put(WAREHOUSE_KEY, places.warehouse());
        parameters.put(ID_KEY, definition.id().toString());
        parameters.put(VERSION_KEY, Integer.toString(definition.schemaVersion()));
        parameters.put("spark.sql.sources.provider", "hudi");
        // A table that another writer made has types and meta columns of its own, which Spark then asks Hudi for.
        if (definition.home() == null) {
            addSparkSchema(definition, parameters);
        }
        table.setParameters(parameters);
        return table;
    }

    private static StorageDescriptor storage(TableDefinition table, String location) {
        Map<String, String> options = new TreeMap<>();
        options.put("serialization.format", "1");
        options.put("path", location);
        options.put("hoodie.query.as.ro.table", "false");
        // Or Spark reads a column that was renamed as NULL.
        options.put("hoodie.schema.on.read.enable", "true");
        StorageDescriptor storage = new StorageDescriptor();
        storage.setCols(inHive(dataColumns(table)));
        storage.setLocation(location);
        storage.setInputFormat(
                table.isKeyed() || table.isAdopted()
                        ? "org.apache.hudi.hadoop.realtime.HoodieParquetRealtimeInputFormat"
                        : "org.apache.hudi.hadoop.HoodieParquetInputFormat");
        storage.setOutputFormat("org.apache.hadoop.hive.ql.io.parquet.MapredParquetOutputFormat");
        storage.setSerdeInfo(new SerDeInfo("", "org.apache.hadoop.hive.ql.io.parquet.serde.ParquetHiveSerDe", options));
        storage.setNumBuckets(-1);
        storage.setBucketCols(new ArrayList<>());
        storage.setSortCols(new ArrayList<>());
        storage.setParameters(new HashMap<>());
        return storage;
    }

    private static void addSparkSchema(TableDefinition table, Map<String, String> parameters) {
        List<Member> partitioning = partitionColumns(table);
        String json = LakeTypes.inSpark(Stream.concat(dataColumns(table).stream(), partitioning.stream())
                        .toList())
                .toString();
        int parts = 0;
        for (int start = 0; start < json.length(); start += MAX_PARAMETER_LENGTH) {
            parameters.put(
                    SPARK_SCHEMA_KEY + ".part." + parts++,
                    json.substring(start, Math.min(json.length(), start + MAX_PARAMETER_LENGTH)));
        }
        parameters.put(SPARK_SCHEMA_KEY + ".numParts", Integer.toString(parts));
        if (!partitioning.isEmpty()) {
            parameters.put(SPARK_SCHEMA_KEY + ".numPartCols", Integer.toString(partitioning.size()));
        }
        for (int i = 0; i < partitioning.size(); i++) {
            parameters.put(
                    SPARK_SCHEMA_KEY + ".partCol." + i, partitioning.get(i).name());
        }
    }

    private static List<Member> dataColumns(TableDefinition table) {
        List<Member> columns = new ArrayList<>();
        META_COLUMNS.forEach(name -> columns.add(new Member(name, Scalar.VARCHAR)));
        table.columns().stream()
                .filter(column -> !table.partitionColumns().contains(column))
                .forEach(column -> columns.add(new Member(column.lakeName(), column.type())));
        if (table.isKeyed() && !table.isAdopted()) {
            columns.add(new Member("_hoodie_is_deleted", Scalar.BOOLEAN));
        }
        return columns;
    }

    /** In the lake a partition column's timestamp has a zone. */
    private static List<Member> partitionColumns(TableDefinition table) {
        return table.partitionColumns().stream()
                .map(column -> new Member(
                        column.lakeName(), column.type() == Scalar.TIMESTAMP ? Scalar.TIMESTAMPTZ : column.type()))
                .toList();
    }

    private static List<FieldSchema> inHive(List<Member> columns) {
        return columns.stream()
                .map(column -> new FieldSchema(Names.fold(column.name()), LakeTypes.inHive(column.type()), null))
                .toList();
    }
}
