package dev.forebay.flink.catalog;

import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import java.util.List;
import org.apache.flink.table.catalog.Catalog;
import org.apache.flink.table.catalog.CatalogBaseTable;
import org.apache.flink.table.catalog.CatalogDatabase;
import org.apache.flink.table.catalog.CatalogFunction;
import org.apache.flink.table.catalog.CatalogPartition;
import org.apache.flink.table.catalog.CatalogPartitionSpec;
import org.apache.flink.table.catalog.ObjectPath;
import org.apache.flink.table.catalog.exceptions.FunctionNotExistException;
import org.apache.flink.table.catalog.stats.CatalogColumnStatistics;
import org.apache.flink.table.catalog.stats.CatalogTableStatistics;
import org.apache.flink.table.expressions.Expression;

/** The refusals of a catalog that keeps no functions or views, and whose partitions and statistics follow from its rows. */
abstract class TablesOnlyCatalog implements Catalog {
    private final String name;

    TablesOnlyCatalog(String name) {
        this.name = name;
    }

    static ForebayException unsupported(String what) {
        return new ForebayException(ErrorCode.UNSUPPORTED, what + " is not supported in a Forebay catalog");
    }

    final String name() {
        return name;
    }

    @Override
    public void alterDatabase(String database, CatalogDatabase changed, boolean ignoreIfNotExists) {
        throw unsupported("ALTER DATABASE");
    }

    @Override
    public List<String> listViews(String database) {
        return List.of();
    }

    @Override
    public void renameTable(ObjectPath table, String newName, boolean ignoreIfNotExists) {
        throw unsupported("Renaming a table");
    }

    @Override
    public void alterTable(ObjectPath table, CatalogBaseTable changed, boolean ignoreIfNotExists) {
        throw unsupported("Altering a table without a list of changes");
    }

    @Override
    public List<CatalogPartitionSpec> listPartitionsByFilter(ObjectPath table, List<Expression> filters) {
        // Flink asks for this very exception, and then filters the whole list itself.
        throw new UnsupportedOperationException("A Forebay catalog does not filter partitions");
    }

    @Override
    public void createPartition(
            ObjectPath table, CatalogPartitionSpec spec, CatalogPartition partition, boolean ignoreIfExists) {
        throw unsupported("Adding a partition, which appears with its first row,");
    }

    @Override
    public void dropPartition(ObjectPath table, CatalogPartitionSpec spec, boolean ignoreIfNotExists) {
        throw unsupported("Dropping a partition");
    }

    @Override
    public void alterPartition(
            ObjectPath table, CatalogPartitionSpec spec, CatalogPartition partition, boolean ignoreIfNotExists) {
        throw unsupported("Altering a partition");
    }

    @Override
    public List<String> listFunctions(String database) {
        return List.of();
    }

    @Override
    public CatalogFunction getFunction(ObjectPath function) throws FunctionNotExistException {
        throw new FunctionNotExistException(name, function);
    }

    @Override
    public boolean functionExists(ObjectPath function) {
        return false;
    }

    @Override
    public void createFunction(ObjectPath function, CatalogFunction definition, boolean ignoreIfExists) {
        throw unsupported("A function that is not TEMPORARY");
    }

    @Override
    public void alterFunction(ObjectPath function, CatalogFunction definition, boolean ignoreIfNotExists)
            throws FunctionNotExistException {
        dropFunction(function, ignoreIfNotExists);
    }

    @Override
    public void dropFunction(ObjectPath function, boolean ignoreIfNotExists) throws FunctionNotExistException {
        if (!ignoreIfNotExists) {
            throw new FunctionNotExistException(name, function);
        }
    }

    @Override
    public CatalogColumnStatistics getTableColumnStatistics(ObjectPath table) {
        return CatalogColumnStatistics.UNKNOWN;
    }

    @Override
    public CatalogTableStatistics getPartitionStatistics(ObjectPath table, CatalogPartitionSpec spec) {
        return CatalogTableStatistics.UNKNOWN;
    }

    @Override
    public CatalogColumnStatistics getPartitionColumnStatistics(ObjectPath table, CatalogPartitionSpec spec) {
        return CatalogColumnStatistics.UNKNOWN;
    }

    @Override
    public void alterTableStatistics(ObjectPath table, CatalogTableStatistics statistics, boolean ignoreIfNotExists) {
        throw noAnalysis();
    }

    @Override
    public void alterTableColumnStatistics(
            ObjectPath table, CatalogColumnStatistics statistics, boolean ignoreIfNotExists) {
        throw noAnalysis();
    }

    @Override
    public void alterPartitionStatistics(
            ObjectPath table, CatalogPartitionSpec spec, CatalogTableStatistics statistics, boolean ignoreIfNotExists) {
        throw noAnalysis();
    }

    @Override
    public void alterPartitionColumnStatistics(
            ObjectPath table,
            CatalogPartitionSpec spec,
            CatalogColumnStatistics statistics,
            boolean ignoreIfNotExists) {
        throw noAnalysis();
    }

    private static ForebayException noAnalysis() {
        return unsupported("ANALYZE TABLE");
    }
}
