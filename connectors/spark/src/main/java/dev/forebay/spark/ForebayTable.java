package dev.forebay.spark;

import dev.forebay.spark.read.TableView;
import dev.forebay.spark.table.SparkTypes;
import dev.forebay.spark.table.TableHandle;
import dev.forebay.spark.write.ForebayWriteBuilder;
import dev.forebay.spark.write.RowChanges;
import dev.forebay.spark.write.WholeRow;
import java.util.EnumSet;
import java.util.Map;
import java.util.Set;
import org.apache.spark.sql.connector.catalog.MetadataColumn;
import org.apache.spark.sql.connector.catalog.SupportsMetadataColumns;
import org.apache.spark.sql.connector.catalog.SupportsRead;
import org.apache.spark.sql.connector.catalog.SupportsRowLevelOperations;
import org.apache.spark.sql.connector.catalog.SupportsWrite;
import org.apache.spark.sql.connector.catalog.TableCapability;
import org.apache.spark.sql.connector.catalog.TruncatableTable;
import org.apache.spark.sql.connector.expressions.Expressions;
import org.apache.spark.sql.connector.expressions.Transform;
import org.apache.spark.sql.connector.read.ScanBuilder;
import org.apache.spark.sql.connector.write.LogicalWriteInfo;
import org.apache.spark.sql.connector.write.RowLevelOperationBuilder;
import org.apache.spark.sql.connector.write.RowLevelOperationInfo;
import org.apache.spark.sql.connector.write.WriteBuilder;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import org.jspecify.annotations.Nullable;

/** A table's snapshot view, at the present. */
class ForebayTable
        implements SupportsRead, SupportsWrite, SupportsRowLevelOperations, SupportsMetadataColumns, TruncatableTable {
    private final TableHandle table;
    private final TableView view;

    ForebayTable(TableHandle table) {
        this.table = table;
        view = TableView.now(table);
    }

    TableHandle handle() {
        return table;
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
        return EnumSet.of(
                TableCapability.BATCH_READ,
                TableCapability.MICRO_BATCH_READ,
                TableCapability.BATCH_WRITE,
                TableCapability.STREAMING_WRITE,
                TableCapability.TRUNCATE,
                TableCapability.OVERWRITE_BY_FILTER,
                TableCapability.OVERWRITE_DYNAMIC);
    }

    @Override
    public ScanBuilder newScanBuilder(CaseInsensitiveStringMap options) {
        return view.newScanBuilder(options);
    }

    @Override
    public WriteBuilder newWriteBuilder(LogicalWriteInfo info) {
        return ForebayWriteBuilder.of(table, info);
    }

    @Override
    public RowLevelOperationBuilder newRowLevelOperationBuilder(RowLevelOperationInfo info) {
        return () -> new RowChanges(table, info.command());
    }

    @Override
    public MetadataColumn[] metadataColumns() {
        return table.definition().isKeyed() ? view.hiddenKey() : new MetadataColumn[] {WholeRow.of(table.definition())};
    }

    @Override
    public boolean truncateTable() {
        ForebayWriteBuilder.truncate(table);
        return true;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof ForebayTable same
                && table.equals(same.table)
                && capabilities().equals(same.capabilities());
    }

    @Override
    public int hashCode() {
        return table.hashCode();
    }
}
