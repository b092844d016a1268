package dev.forebay.spark;

import dev.forebay.spark.table.SparkTypes;
import dev.forebay.spark.table.TableHandle;
import java.util.EnumSet;
import java.util.Map;
import java.util.Set;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.connector.catalog.TableCapability;
import org.apache.spark.sql.connector.expressions.Expressions;
import org.apache.spark.sql.connector.expressions.Transform;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** A table's snapshot view, at the present. */
final class ForebayTable implements Table {
    private final TableHandle table;

    ForebayTable(TableHandle table) {
        this.table = table;
    }

    @Override
    public String name() {
        return table.name();
    }

    @Override
    @SuppressWarnings("deprecation")
    public StructType schema() {
        return SparkTypes.schemaOf(table.definition().columns());
    }

    @Override
    public Transform[] partitioning() {
        return table.definition().partitionColumns().stream()
                .map(column -> Expressions.identity("`" + column.name().replace("`", "``") + "`"))
                .toArray(Transform[]::new);
    }

    @Override
    public Map<String, String> properties() {
        return TableSpecs.propertiesOf(table.definition());
    }

    @Override
    public Set<TableCapability> capabilities() {
        return EnumSet.noneOf(TableCapability.class);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof ForebayTable same && table.equals(same.table);
    }

    @Override
    public int hashCode() {
        return table.hashCode();
    }
}
