package dev.forebay.tableserver.read;

import dev.forebay.model.filter.RowFilter;
import dev.forebay.model.merge.Winners;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.tableserver.block.BlockRows;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** As many of one shard's changes as fit a share of memory, held together so that they can be merged. */
public final class ChangeChunk implements AutoCloseable {
    /** What a row costs in the hash table and the lists of winners, counted against the chunk's size. */
    private static final int INDEX_BYTES_PER_ROW = 32;

    private final List<BlockRows> parts = new ArrayList<>();
    private int rows;

    private ChangeChunk() {}

    /** Empty at the cursor's end. */
    public static ChangeChunk read(ShardCursor cursor, long maxBytes) {
        ChangeChunk chunk = new ChangeChunk();
        try {
            for (long bytes = 0; bytes < maxBytes; ) {
                BlockRows part = cursor.next();
                if (part == null) {
                    break;
                }
                chunk.parts.add(part);
                chunk.rows += part.rows().count();
                bytes += part.weightBytes()
                        + (long) INDEX_BYTES_PER_ROW * part.rows().count();
            }
            return chunk;
        } catch (RuntimeException | Error failure) {
            chunk.close();
            throw failure;
        }
    }

    public boolean isEmpty() {
        return parts.isEmpty();
    }

    public List<BlockRows> parts() {
        return parts;
    }

    /** The rows that pass a filter. They live as long as the chunk. */
    public List<BlockRows> passing(RowFilter filter) {
        return parts.stream()
                .map(part -> part.narrowedTo(filter.apply(part.columns(), part.rows())))
                .filter(part -> part.rows().count() > 0)
                .toList();
    }

    /** The rows that pass a filter and that no other row of this chunk replaces. They live as long as the chunk. */
    public List<BlockRows> winners(TableDefinition table, RowFilter belowMerge) {
        List<BlockRows> passed = passing(belowMerge);
        if (!table.isKeyed()) {
            return passed;
        }
        Winners winners = new Winners(table, belowMerge.isEmpty() ? rows : 0);
        passed.forEach(part -> winners.add(part.columns(), part.rows()));
        return IntStream.range(0, passed.size())
                .mapToObj(nth -> passed.get(nth).narrowedTo(winners.of(nth)))
                .filter(part -> part.rows().count() > 0)
                .toList();
    }

    @Override
    public void close() {
        BlockRows.closeAll(parts);
    }
}
