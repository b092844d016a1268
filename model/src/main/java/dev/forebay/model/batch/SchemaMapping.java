package dev.forebay.model.batch;

import dev.forebay.model.batch.Layout.Kind;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.Widening;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;

/**
 * Turns rows of one schema version into rows of another, matching columns by id. A column that the rows lack, or hold in
 * a type that does not widen to the wanted one, is NULL. Any number of threads may share an instance.
 */
public final class SchemaMapping {
    private static final int MISSING = -1;

    private final List<Column> from;
    private final List<Column> to;
    private final List<Layout> layouts;

    /** For each column of {@code to}, its place in {@code from}. */
    private final int[] sources;

    public SchemaMapping(List<Column> from, List<Column> to) {
        this.from = List.copyOf(from);
        this.to = List.copyOf(to);
        layouts = new ArrayList<>(Layout.of(ArrowSchemas.of(to)));
        layouts.add(new Layout(Kind.BIT, List.of()));
        layouts.add(new Layout(Kind.BYTES, List.of()));
        Map<Integer, Integer> places = new HashMap<>();
        IntStream.range(0, from.size())
                .forEach(place -> places.put(from.get(place).id(), place));
        sources = to.stream()
                .mapToInt(column -> {
                    Integer place = places.get(column.id());
                    return place != null && Widening.allows(from.get(place).type(), column.type()) ? place : MISSING;
                })
                .toArray();
    }

    /** True if {@link #pack} would change no byte, as after a rename. */
    public boolean isIdentity() {
        return from.size() == to.size()
                && IntStream.range(0, sources.length)
                        .allMatch(i -> sources[i] == i
                                && WidenedColumns.isUnchanged(
                                        from.get(i).type(), to.get(i).type()));
    }

    /**
     * @param block the {@code from} columns, then the delete flag, and the mark if the table has one
     * @return {@link PackedRows} of the {@code to} columns and the flag, up to the buffer's writer index. The caller
     *     closes it
     */
    public ArrowBuf pack(ColumnView[] block, BufferAllocator allocator) {
        ColumnView flag = block[from.size()];
        try (WidenedColumns made = new WidenedColumns(flag.rows(), allocator)) {
            ColumnView[] columns = new ColumnView[to.size() + block.length - from.size()];
            for (int i = 0; i < sources.length; i++) {
                columns[i] = sources[i] == MISSING
                        ? made.nulls(layouts.get(i))
                        : made.widen(
                                block[sources[i]],
                                from.get(sources[i]).type(),
                                to.get(i).type());
            }
            System.arraycopy(block, from.size(), columns, to.size(), block.length - from.size());
            BatchBuilder builder = new BatchBuilder(layouts.subList(0, columns.length));
            builder.add(columns, Rows.range(0, flag.rows()));
            long bytes = builder.packedBytes();
            ArrowBuf packed = allocator.buffer(bytes);
            builder.packInto(packed, 0);
            return packed.writerIndex(bytes);
        }
    }
}
