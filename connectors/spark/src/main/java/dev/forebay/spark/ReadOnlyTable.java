package dev.forebay.spark;

import dev.forebay.spark.read.TableView;
import java.util.EnumSet;
import java.util.Set;
import org.apache.spark.sql.connector.catalog.MetadataColumn;
import org.apache.spark.sql.connector.catalog.SupportsMetadataColumns;
import org.apache.spark.sql.connector.catalog.SupportsRead;
import org.apache.spark.sql.connector.catalog.TableCapability;
import org.apache.spark.sql.connector.read.ScanBuilder;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/** A table as it was in the past, or its changes. */
record ReadOnlyTable(TableView view) implements SupportsRead, SupportsMetadataColumns {
    @Override
    public String name() {
        return view.toString();
    }

    @Override
    @SuppressWarnings("deprecation")
    public StructType schema() {
        return view.schema();
    }

    @Override
    public Set<TableCapability> capabilities() {
        return view.isChanges()
                ? EnumSet.of(TableCapability.BATCH_READ, TableCapability.MICRO_BATCH_READ)
                : EnumSet.of(TableCapability.BATCH_READ);
    }

    @Override
    public ScanBuilder newScanBuilder(CaseInsensitiveStringMap options) {
        return view.newScanBuilder(options);
    }

    @Override
    public MetadataColumn[] metadataColumns() {
        return view.hiddenKey();
    }
}
