package dev.forebay.lake.index;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * The Bloom filters of up to a million rows of a file, one for each of 64 zones of them. They are sliced by bit: a word
 * holds one bit of every zone's filter, and all the words of a value lie in one page. So one read tells its zones.
 */
record BloomSection(long firstRow, int rows) {
    static final int PAGE_WORDS = 512;
    static final int PAGE_BYTES = PAGE_WORDS * Long.BYTES;

    private static final int MAX_ROWS = 1 << 20;
    private static final int BITS_PER_ROW = 20;
    private static final int PROBES = 10;

    static List<BloomSection> of(long fileRows) {
        return LongStream.iterate(0, first -> first < fileRows, first -> first + MAX_ROWS)
                .mapToObj(first -> new BloomSection(first, (int) Math.min(MAX_ROWS, fileRows - first)))
                .toList();
    }

    int pages() {
        return (zoneRows() * BITS_PER_ROW - 1) / PAGE_WORDS + 1;
    }

    int pageOf(long hash) {
        return (int) (((hash >>> 32) * pages()) >>> 32);
    }

    /** @param words of all the pages */
    void add(long[] words, long row, long hash) {
        long zone = 1L << ((row - firstRow) / zoneRows());
        int page = pageOf(hash) * PAGE_WORDS;
        for (int probe = 0; probe < PROBES; probe++) {
            words[page + wordOf(hash, probe)] |= zone;
        }
    }

    /** A bit for each zone that may hold the value. */
    static long zonesIn(ByteBuffer page, long hash) {
        long zones = -1;
        for (int probe = 0; probe < PROBES; probe++) {
            zones &= page.getLong(wordOf(hash, probe) * Long.BYTES);
        }
        return zones;
    }

    List<RowRange> rangesOf(long zones) {
        return IntStream.range(0, Long.SIZE)
                .filter(zone -> ((zones >>> zone) & 1) == 1)
                .mapToObj(zone -> new RowRange(
                        firstRow + (long) zone * zoneRows(), firstRow + Math.min(rows, (zone + 1L) * zoneRows())))
                .toList();
    }

    private int zoneRows() {
        return (rows - 1) / Long.SIZE + 1;
    }

    private static int wordOf(long hash, int probe) {
        return (int) (IndexKeys.mix(hash + probe) & (PAGE_WORDS - 1));
    }
}
