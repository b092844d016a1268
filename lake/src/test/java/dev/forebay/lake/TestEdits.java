package dev.forebay.lake;

import dev.forebay.model.batch.BatchStream;
import dev.forebay.model.table.ColumnType;
import dev.forebay.model.table.TableDefinition;
import java.util.List;
import java.util.Set;
import java.util.function.Function;

/** The table server's part of an edit: it reads the change, numbers the edit and flushes both. */
public final class TestEdits {
    private final TestLake test;

    public TestEdits(TestLake test) {
        this.test = test;
    }

    public LakeEdit forgetting(TableDefinition table, String... partitions) {
        return of(table, snapshot -> snapshot.removePartitions(Set.of(partitions)));
    }

    /** The edit that would follow the table's last. */
    public LakeEdit of(TableDefinition table, Function<LakeSnapshot, FileChange> making) {
        try (LakeSnapshot snapshot = test.lake.table(table).pin();
                FileChange change = making.apply(snapshot)) {
            read(table, change.settled(test.allocator));
            read(table, change.toFlush(test.allocator));
            snapshot.check(change.edit());
            return change.edit().numbered(snapshot.lastEdit() + 1);
        }
    }

    /** Removes the rows of an append table in which the first column has this value. */
    public LakeEdit removing(TableDefinition table, Object value) {
        List<Change> ids =
                test.rows(table, List.of(table.columns().get(0), LakeScan.ROW_ID), List.of(), List.of()).stream()
                        .filter(row -> row.get(0).equals(value))
                        .map(row -> Change.row(row.get(1)))
                        .toList();
        TableDefinition idTable =
                Tables.named("ids").column("id", ColumnType.Scalar.VARCHAR).define();
        try (BatchStream rowIds = new ChangeBatches(idTable, idTable.columns(), ids, test.allocator)) {
            return of(table, snapshot -> snapshot.removeRows(rowIds));
        }
    }

    /** Takes in and flushes every outside commit. Its deletes must have ordering values, if the table has any. */
    public void takeIn(TableDefinition table) {
        while (test.lake.table(table).hasOutsideCommits()) {
            try (LakeSnapshot snapshot = test.lake.table(table).pin();
                    FileChange change = snapshot.nextOutsideCommit().orElseThrow()) {
                read(table, change.settled(test.allocator));
                List<Change> changes = read(table, change.toFlush(test.allocator));
                test.flush(table, List.of(change.edit().numbered(snapshot.lastEdit() + 1)), changes);
            }
        }
    }

    private static List<Change> read(TableDefinition table, BatchStream stream) {
        try (stream) {
            return TestLake.changes(table, stream);
        }
    }
}
