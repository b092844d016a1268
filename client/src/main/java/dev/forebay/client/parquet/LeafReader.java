package dev.forebay.client.parquet;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.util.Arrays;
import org.apache.parquet.format.ColumnMetaData;
import org.jspecify.annotations.Nullable;

/** Reads one Parquet column, some rows at a time: the levels of each entry, and the values of those that have one. */
final class LeafReader {
    final SchemaNode node;
    final LeafType type;
    final ValueBuffer values;

    // Of the rows that were read last.
    int entries;
    int[] definitions = new int[0];
    int[] repetitions = new int[0];

    private @Nullable Pages pages;
    private int nextEntry;
    private int nextValue;

    LeafReader(SchemaNode node, LeafType type) {
        this.node = node;
        this.type = type;
        values = new ValueBuffer(type.widthBytes());
    }

    /** Goes to a row group, and gives about how many bytes its rows take in this column once they are decoded. */
    long begin(ColumnMetaData column, byte[] chunk, int start) throws IOException {
        pages = new Pages(node, type, column, chunk, start);
        nextPage(pages);
        return column.getTotal_uncompressed_size()
                + column.getNum_values() * (pages.longestInDictionary() + Long.BYTES);
    }

    void read(int rows) throws IOException {
        Pages page = requireNonNull(pages);
        entries = 0;
        values.clear();
        int left = rows;
        do {
            int[] levels = page.repetitions;
            int to = nextEntry;
            if (levels == null) {
                to += Math.min(left, page.entries - nextEntry);
                left -= to - nextEntry;
            } else {
                for (; to < page.entries && (left > 0 || levels[to] != 0); to++) {
                    left -= levels[to] == 0 ? 1 : 0;
                }
            }
            take(page, to);
            // The last row of a repeated column may go on in the next page.
        } while (nextEntry == page.entries && (left > 0 || node.repetition() > 0) && nextPage(page));
        if (left > 0) {
            throw new IOException("a column has fewer rows than its row group");
        }
    }

    private boolean nextPage(Pages page) throws IOException {
        boolean found = page.next();
        if (found || page.entries == 0) {
            nextEntry = 0;
            nextValue = 0;
        }
        return found;
    }

    private void take(Pages page, int to) {
        int taken = to - nextEntry;
        if (definitions.length < entries + taken) {
            definitions = Arrays.copyOf(definitions, Math.max(entries + taken, 2 * definitions.length));
            repetitions = Arrays.copyOf(repetitions, definitions.length);
        }
        if (page.definitions == null) {
            Arrays.fill(definitions, entries, entries + taken, node.definition());
        } else {
            System.arraycopy(page.definitions, nextEntry, definitions, entries, taken);
        }
        if (page.repetitions != null) {
            System.arraycopy(page.repetitions, nextEntry, repetitions, entries, taken);
        }
        int count = page.valuesAmong(nextEntry, to);
        values.add(page.values, page.indexes, nextValue, count);
        nextValue += count;
        nextEntry = to;
        entries += taken;
    }
}
