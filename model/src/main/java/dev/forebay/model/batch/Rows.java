package dev.forebay.model.batch;

import java.util.Arrays;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Some rows of a batch: those numbered {@code from} up to {@code to}, or, given {@code indexes}, those whose numbers
 * stand in that part of it.
 */
public record Rows(int @Nullable [] indexes, int from, int to) {
    public static Rows range(int from, int to) {
        return new Rows(null, from, to);
    }

    public static Rows first(int count, int[] indexes) {
        return new Rows(indexes, 0, count);
    }

    public int count() {
        return to - from;
    }

    /** The number of the nth of these rows. */
    public int get(int nth) {
        return indexes == null ? from + nth : indexes[from + nth];
    }

    public Rows filter(IntPredicate wanted) {
        int[] kept = new int[count()];
        int size = 0;
        for (int nth = 0; nth < kept.length; nth++) {
            int row = get(nth);
            if (wanted.test(row)) {
                kept[size++] = row;
            }
        }
        return size == kept.length ? this : first(size, kept);
    }

    /** Splits the rows into groups, keeping their order. {@code groupOfNth} has an entry for each of these rows. */
    public Rows[] groupBy(int[] groupOfNth, int groups) {
        int[] starts = new int[groups + 1];
        for (int nth = 0; nth < count(); nth++) {
            starts[groupOfNth[nth] + 1]++;
        }
        for (int group = 0; group < groups; group++) {
            starts[group + 1] += starts[group];
        }
        int[] sorted = new int[count()];
        Rows[] grouped = new Rows[groups];
        Arrays.setAll(grouped, group -> new Rows(sorted, starts[group], starts[group + 1]));
        for (int nth = 0; nth < sorted.length; nth++) {
            sorted[starts[groupOfNth[nth]]++] = get(nth);
        }
        return grouped;
    }
}
