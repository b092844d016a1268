package dev.forebay.client.parquet;

import dev.forebay.model.batch.BatchStream;
import dev.forebay.model.filter.ValueRange;
import java.io.IOException;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.Statistics;
import org.jspecify.annotations.Nullable;

/** Some row groups of a {@link ParquetFile}, as batches. One row group's wanted columns are in memory at a time. */
public final class ParquetRows implements BatchStream {
    private static final int BATCH_ROWS = 8192;
    private static final long BATCH_BYTES = 16 << 20;
    /** Columns that lie this close together are fetched in one read, since each read of remote storage is slow. */
    private static final long JOINED_GAP_BYTES = 16 << 10;

    private static final long JOINED_BYTES = 16 << 20;

    private final ParquetFile file;
    private final List<FieldReader> fields;
    /** In the order of the file. */
    private final List<LeafReader> leaves;

    private final Deque<Group> groups;
    private final VectorSchemaRoot batch;
    private final BufferAllocator allocator;
    private long nextRow;
    private long groupEnd;
    private long batchRows;

    /** A row group, and the index in the file of its first row. */
    record Group(RowGroup footer, long firstRow) {
        ColumnMetaData column(LeafReader leaf) {
            return footer.getColumns().get(leaf.node.firstLeaf()).getMeta_data();
        }

        long start(LeafReader leaf) {
            ColumnMetaData column = column(leaf);
            long dictionary = column.getDictionary_page_offset();
            return dictionary > 0 ? Math.min(dictionary, column.getData_page_offset()) : column.getData_page_offset();
        }

        long end(LeafReader leaf) {
            return start(leaf) + column(leaf).getTotal_compressed_size();
        }

        /** Of a field that is not nested. */
        @Nullable
        ValueRange rangeOf(FieldReader field) {
            LeafReader leaf = field.leaves().findFirst().orElseThrow();
            Statistics known = column(leaf).getStatistics();
            if (known == null || !known.isSetNull_count()) {
                return null;
            }
            if (known.getNull_count() == footer.getNum_rows()) {
                return new ValueRange(null, null, true);
            }
            if (!known.isSetMin_value() || !known.isSetMax_value()) {
                return null;
            }
            return leaf.type
                    .bound(known.getMin_value())
                    .flatMap(least -> leaf.type
                            .bound(known.getMax_value())
                            .map(greatest -> new ValueRange(least, greatest, known.getNull_count() > 0)))
                    .orElse(null);
        }
    }

    ParquetRows(
            ParquetFile file,
            List<FieldReader> fields,
            Deque<Group> groups,
            VectorSchemaRoot batch,
            BufferAllocator allocator) {
        this.file = file;
        this.fields = fields;
        this.groups = groups;
        this.batch = batch;
        this.allocator = allocator;
        leaves = fields.stream()
                .flatMap(FieldReader::leaves)
                .sorted(Comparator.comparingInt(leaf -> leaf.node.firstLeaf()))
                .toList();
    }

    @Override
    public VectorSchemaRoot batch() {
        return batch;
    }

    /** The index in the file of the batch's first row. */
    public long firstRow() {
        return nextRow - batch.getRowCount();
    }

    @Override
    public boolean next() {
        if (nextRow == groupEnd && groups.isEmpty()) {
            return false;
        }
        try {
            if (nextRow == groupEnd) {
                begin(groups.removeFirst());
            }
            int rows = (int) Math.min(batchRows, groupEnd - nextRow);
            for (LeafReader leaf : leaves) {
                leaf.read(rows);
            }
            for (int i = 0; i < fields.size(); i++) {
                fields.get(i).load(batch.getVector(i), allocator);
            }
            batch.setRowCount(rows);
            nextRow += rows;
            return true;
        } catch (IOException | RuntimeException failure) {
            throw file.damaged(failure);
        }
    }

    @Override
    public void close() {
        batch.close();
    }

    private void begin(Group group) throws IOException {
        long decodedBytes = 1;
        int from = 0;
        while (from < leaves.size()) {
            int to = endOfJoined(group, from);
            long start = group.start(leaves.get(from));
            byte[] bytes = file.read(start, group.end(leaves.get(to - 1)) - start);
            for (LeafReader leaf : leaves.subList(from, to)) {
                decodedBytes += leaf.begin(group.column(leaf), bytes, (int) (group.start(leaf) - start));
            }
            from = to;
        }
        long rows = group.footer.getNum_rows();
        batchRows = Math.max(1, Math.min(BATCH_ROWS, BATCH_BYTES * rows / decodedBytes));
        nextRow = group.firstRow;
        groupEnd = nextRow + rows;
    }

    private int endOfJoined(Group group, int from) {
        int to = from + 1;
        for (; to < leaves.size(); to++) {
            long gap = group.start(leaves.get(to)) - group.end(leaves.get(to - 1));
            if (gap < 0
                    || gap > JOINED_GAP_BYTES
                    || group.end(leaves.get(to)) - group.start(leaves.get(from)) > JOINED_BYTES) {
                break;
            }
        }
        return to;
    }
}
