package dev.forebay.presto;

import com.facebook.presto.spi.ColumnHandle;
import com.facebook.presto.spi.statistics.ColumnStatistics;
import com.facebook.presto.spi.statistics.Estimate;
import com.facebook.presto.spi.statistics.TableStatistics;
import dev.forebay.model.plan.ReadRequest;
import dev.forebay.model.plan.Statistics;
import dev.forebay.model.table.Column;
import java.util.List;

/** Statistics in the optimizer's form. What it knows of columns follows from the table's definition. */
final class Estimates {
    private Estimates() {}

    static TableStatistics of(Statistics statistics, ReadRequest view, List<ColumnHandle> columns) {
        TableStatistics.Builder estimates = TableStatistics.builder()
                .setRowCount(Estimate.of((double) statistics.rows()))
                .setTotalSize(Estimate.of((double) statistics.bytes()));
        List<Column> key = view.table().primaryKey();
        boolean changes = view.view() instanceof ReadRequest.Changes;
        for (ColumnHandle handle : columns) {
            Column column = view.column(ColumnRef.nameOf(handle));
            ColumnStatistics.Builder known = ColumnStatistics.builder();
            if (key.contains(column) || (!changes && !column.nullable())) {
                known.setNullsFraction(Estimate.zero());
            }
            if (!changes && key.equals(List.of(column))) {
                known.setDistinctValuesCount(Estimate.of((double) statistics.rows()));
            }
            estimates.setColumnStatistics(handle, known.build());
        }
        return estimates.build();
    }
}
