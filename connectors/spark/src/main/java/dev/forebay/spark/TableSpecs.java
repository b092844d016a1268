package dev.forebay.spark;

import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.NameList;
import dev.forebay.model.table.Names;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.table.TableName;
import dev.forebay.model.table.TableSpec;
import dev.forebay.spark.table.SparkTypes;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.apache.spark.sql.connector.catalog.TableCatalog;
import org.apache.spark.sql.connector.expressions.Transform;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;

/** Spark's CREATE TABLE as a {@link TableSpec}, and a definition's table properties. */
final class TableSpecs {
    /** Spark 3.5 has no syntax for a key. */
    static final String PRIMARY_KEY = "primary-key";

    /** A DataFrame that names no format asks for Parquet, which is what the files are. */
    private static final Set<String> PROVIDERS = Set.of("forebay", "hudi", "parquet");

    private TableSpecs() {}

    static TableSpec of(TableName name, StructType schema, Transform[] partitioning, Map<String, String> properties) {
        Map<String, String> options = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        // Spark gives each of OPTIONS twice, once with a prefix.
        properties.forEach((key, value) -> options.put(key.replaceFirst("^option\\.", ""), value));
        options.remove(TableCatalog.PROP_OWNER);
        String provider = options.remove(TableCatalog.PROP_PROVIDER);
        if (provider != null && !PROVIDERS.contains(Names.fold(provider))) {
            throw unsupported("USING " + provider);
        }
        for (String clause :
                List.of(TableCatalog.PROP_LOCATION, TableCatalog.PROP_EXTERNAL, TableCatalog.PROP_COMMENT)) {
            if (options.containsKey(clause)) {
                throw unsupported("A table's " + clause.toUpperCase(Locale.ROOT));
            }
        }
        String key = options.remove(PRIMARY_KEY);
        return new TableSpec(
                name,
                Arrays.stream(schema.fields())
                        .map(field -> column(
                                field.name(),
                                field.dataType(),
                                field.nullable(),
                                field.getComment().isDefined()))
                        .toList(),
                key == null ? List.of() : NameList.parse(key),
                Arrays.stream(partitioning).map(TableSpecs::partitionColumn).toList(),
                options);
    }

    static TableSpec.ColumnSpec column(String name, DataType type, boolean nullable, boolean hasComment) {
        if (hasComment) {
            throw unsupported("The COMMENT of column '" + name + "'");
        }
        return new TableSpec.ColumnSpec(name, SparkTypes.columnTypeOf(type, name), nullable);
    }

    /** Whether a table is what the spec would make. It may have a NOT NULL more, as a key has without being told. */
    static boolean describes(TableSpec spec, TableDefinition table) {
        return spec.columns().size() == table.columns().size()
                && IntStream.range(0, spec.columns().size())
                        .allMatch(i ->
                                describes(spec.columns().get(i), table.columns().get(i)))
                && namesAll(spec.primaryKey(), table.primaryKey())
                && namesAll(spec.partitionedBy(), table.partitionColumns())
                && spec.options().equals(table.options().given());
    }

    private static boolean describes(TableSpec.ColumnSpec spec, Column column) {
        return spec.name().equals(column.name())
                && !column.isGenerated()
                && spec.type().equals(column.type())
                && (spec.nullable() || !column.nullable());
    }

    private static boolean namesAll(List<String> names, List<Column> columns) {
        return names.stream()
                .map(Names::fold)
                .toList()
                .equals(columns.stream()
                        .map(column -> Names.fold(column.name()))
                        .toList());
    }

    static Map<String, String> propertiesOf(TableDefinition table) {
        Map<String, String> properties = new TreeMap<>(table.options().given());
        properties.put(TableCatalog.PROP_PROVIDER, "forebay");
        if (table.isKeyed() && !table.hasHiddenKey()) {
            properties.put(
                    PRIMARY_KEY,
                    NameList.spell(table.primaryKey().stream().map(Column::name).toList()));
        }
        return properties;
    }

    static ForebayException unsupported(String what) {
        return new ForebayException(ErrorCode.UNSUPPORTED, what + " is not supported by Forebay");
    }

    private static String partitionColumn(Transform transform) {
        if (!transform.name().equals("identity") || transform.references()[0].fieldNames().length > 1) {
            throw unsupported("Partitioning by " + transform.describe());
        }
        return transform.references()[0].fieldNames()[0];
    }
}
