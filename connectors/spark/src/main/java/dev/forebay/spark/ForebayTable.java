package dev.forebay.spark;

import dev.forebay.spark.read.TableView;
import dev.forebay.spark.table.SparkTypes;
import dev.forebay.spark.table.TableHandle;
import java.util.EnumSet;
import java.util.Map;
import java.util.Set;
import org.apache.spark.sql.connector.catalog.SupportsRead;
import org.apache.spark.sql.connector.catalog.TableCapability;
import org.apache.spark.sql.connector.expressions.Expressions;
import org.apache.spark.sql.connector.expressions.Transform;
import org.apache.spark.sql.connector.read.ScanBuilder;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import org.jspecify.annotations.Nullable;

/** A table's snapshot view, at the present. */
final class ForebayTable implements SupportsRead {
    private final TableHandle table;
    private final TableView view;

    ForebayTable(TableHandle table) {
        this.table = table;
        view = TableView.now(table);
    }

    @Override
    public String name() {
        return table.name();
    }

    @Override
    @SuppressWarnings("deprecation")
    public StructType schema() {
        return view.schema();
    }

    @Override
    public Transform[] partitioning() {
        return table.definition().partitionColumns().stream()
                .map(column -> Expressions.identity(SparkTypes.quote(column.name())))
                .toArray(Transform[]::new);
    }

    @Override
    public Map<String, String> properties() {
        return TableSpecs.propertiesOf(table.definition());
    }

    @Override
    public Set<TableCapability> capabilities() {
        return EnumSet.of(TableCapability.BATCH_READ, TableCapability.MICRO_BATCH_READ);
    }

    @Override
    public ScanBuilder newScanBuilder(CaseInsensitiveStringMap options) {
        return view.newScanBuilder(options);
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
