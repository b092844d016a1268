package dev.forebay.spark.write;

import dev.forebay.model.table.TableDefinition;
import dev.forebay.spark.table.SparkTypes;
import org.apache.spark.sql.connector.catalog.MetadataColumn;
import org.apache.spark.sql.types.StructType;

/**
 * The hidden column that names a row of an append table: all its values as a struct. Unlike a place in a file, that
 * exists for a row in memory too, and outlasts a clustering. Spark takes only a column that cannot be NULL for this.
 */
public record WholeRow(String name, StructType dataType) implements MetadataColumn {
    public static WholeRow of(TableDefinition table) {
        String name = "_forebay_row";
        while (table.findColumn(name).isPresent()) {
            name = "_" + name;
        }
        return new WholeRow(name, SparkTypes.schemaOf(table.columns()));
    }

    @Override
    public boolean isNullable() {
        return false;
    }

    @Override
    public String comment() {
        return "Used by UPDATE, DELETE and MERGE";
    }
}
