package dev.forebay.model.batch;

import java.util.Arrays;
import java.util.List;

/**
 * Spells {@link Cells} as keys of a sorted store. Values that SQL takes for equal have the same bytes, the bytes order as
 * the values do with NULL last, and no value's bytes begin another's. Integers of all widths are spelled alike.
 */
public final class SortedBytes {
    private static final int END = 0;
    private static final int VALUE = 1;
    private static final int NULL = 2;

    private SortedBytes() {}

    /** @param layouts of all the row's cells */
    public static ByteRun add(Cells row, int[] cells, List<Layout> layouts, ByteRun out) {
        for (int cell : cells) {
            add(row, cell, layouts.get(cell), out);
        }
        return out;
    }

    public static void add(Cells row, int cell, Layout layout, ByteRun out) {
        if (row.isNull(cell)) {
            out.add(NULL);
            return;
        }
        out.add(VALUE);
        switch (layout.kind()) {
            case BYTES ->
                addEscaped(row.array(), row.start(cell), row.length(cell), out)
                        .add(END)
                        .add(END);
            case FLOAT32, FLOAT64 -> out.addBigEndian(StoredValue.orderedBits(row.getDouble(cell)) ^ Long.MIN_VALUE);
            case DECIMAL -> out.addBigEndian(row.high(cell) ^ Long.MIN_VALUE).addBigEndian(row.getLong(cell));
            case LIST, STRUCT -> {
                Cells inside = row.inside(cell);
                for (int nth = 0; nth < inside.count(); nth++) {
                    add(inside, nth, layout.children().get(layout.kind() == Layout.Kind.LIST ? 0 : nth), out);
                }
                out.add(END);
            }
            default -> out.addBigEndian(row.getLong(cell) ^ Long.MIN_VALUE);
        }
    }

    /** As {@link #add(Cells, int, Layout, ByteRun)}, in any order that ORDER BY can ask for. */
    public static void add(Cells row, int cell, Layout layout, boolean descending, boolean nullsFirst, ByteRun out) {
        int start = out.length();
        add(row, cell, layout, out);
        byte[] bytes = out.array();
        if (nullsFirst && row.isNull(cell)) {
            bytes[start] = END;
        }
        for (int at = start + 1; descending && at < out.length(); at++) {
            bytes[at] = (byte) ~bytes[at];
        }
    }

    /** What the bytes of every text begin with that begins with this one. */
    public static void addStartOfText(byte[] text, ByteRun out) {
        addEscaped(text, 0, text.length, out.add(VALUE));
    }

    public static boolean startsWith(byte[] key, byte[] prefix) {
        return key.length >= prefix.length && Arrays.equals(key, 0, prefix.length, prefix, 0, prefix.length);
    }

    private static ByteRun addEscaped(byte[] bytes, int start, int length, ByteRun out) {
        int from = start;
        for (int at = start; at < start + length; at++) {
            if (bytes[at] == END) {
                out.add(bytes, from, at + 1 - from).add(0xFF);
                from = at + 1;
            }
        }
        return out.add(bytes, from, start + length - from);
    }
}
