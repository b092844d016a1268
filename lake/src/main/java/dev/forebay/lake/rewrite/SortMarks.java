package dev.forebay.lake.rewrite;

import dev.forebay.lake.DataFile;
import dev.forebay.lake.layout.FileGroup;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.TableDefinition;
import java.util.List;
import java.util.UUID;

/**
 * File ids for an append table that tell how the file is sorted, so that the timeline need not. Hudi's file id is a
 * UUID and a number. The number is small for a file in the order of its writes, and else a digest of the sort columns.
 */
final class SortMarks {
    private static final int LEAST_MARK = 100_000_000;

    private SortMarks() {}

    static FileGroup.Id newSortedId(TableDefinition table, String partitionPath) {
        return new FileGroup.Id(partitionPath, UUID.randomUUID() + "-" + markOf(table));
    }

    /** For some of a file's rows, in their order. */
    static FileGroup.Id newIdLike(TableDefinition table, DataFile file) {
        return new FileGroup.Id(
                file.partitionPath(), UUID.randomUUID() + "-" + (isSorted(table, file) ? markOf(table) : 0));
    }

    static boolean isSorted(TableDefinition table, DataFile file) {
        return table.sortColumns().isEmpty() || file.rows() < 2 || file.fileId().endsWith("-" + markOf(table));
    }

    private static int markOf(TableDefinition table) {
        List<Integer> ids = table.sortColumns().stream().map(Column::id).toList();
        return ids.isEmpty() ? 0 : LEAST_MARK + Math.floorMod(ids.hashCode(), LEAST_MARK);
    }
}
