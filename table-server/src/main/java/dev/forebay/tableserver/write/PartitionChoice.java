package dev.forebay.tableserver.write;

import dev.forebay.model.batch.ColumnView;
import dev.forebay.model.batch.Rows;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.tableserver.block.OpenBlock;
import dev.forebay.tableserver.block.RowPartitions;
import dev.forebay.tableserver.shard.HostedTable;
import java.util.List;
import java.util.Set;

/** Chooses the changes of some partitions. */
record PartitionChoice(HostedTable table, TableDefinition definition, Set<String> paths) implements LaterWrites.Choice {

    /** Of the partitions that some rows are in. */
    static List<String> pathsOf(HostedTable table, TableDefinition definition, OpenBlock block, Rows rows) {
        RowPartitions found = new RowPartitions(definition);
        found.of(block.columns(), rows);
        return found.values().stream().map(table.lake()::partitionPath).toList();
    }

    @Override
    public Rows among(OpenBlock block, Rows rows) {
        return among(block.columns(), block.rows(), rows);
    }

    Rows among(ColumnView[] block, int blockRows, Rows rows) {
        RowPartitions found = new RowPartitions(definition);
        int[] partitionOfRow = found.of(block, Rows.range(0, blockRows));
        List<Boolean> concerned = found.values().stream()
                .map(values -> paths.contains(table.lake().partitionPath(values)))
                .toList();
        return rows.filter(row -> concerned.get(partitionOfRow[row]));
    }
}
