package dev.forebay.lake.index;

import java.util.ArrayList;
import java.util.List;

/** The rows of a file from one number up to another, which is left out. */
public record RowRange(long from, long to) {
    public long rows() {
        return to - from;
    }

    /** Joins ranges, given in order, that have at most {@code gapRows} between them. */
    public static List<RowRange> joined(List<RowRange> ranges, long gapRows) {
        List<RowRange> joined = new ArrayList<>();
        for (RowRange next : ranges) {
            int last = joined.size() - 1;
            if (last >= 0 && next.from - joined.get(last).to <= gapRows) {
                joined.set(last, new RowRange(joined.get(last).from, next.to));
            } else {
                joined.add(next);
            }
        }
        return joined;
    }
}
