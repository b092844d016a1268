package dev.forebay.lake.index;

import java.nio.file.Path;
import java.util.List;

/**
 * Where the rows of a base file that may pass some filters are.
 *
 * @param ranges in the file itself, in order
 * @param blocks local Parquet files with the same columns, which hold those rows too; empty if none was taken
 * @param rows in the blocks if there are any, and else in the ranges
 */
public record Hits(List<RowRange> ranges, List<Path> blocks, long rows) {
    static final Hits NONE = in(List.of());

    static Hits in(List<RowRange> ranges) {
        return new Hits(
                ranges, List.of(), ranges.stream().mapToLong(RowRange::rows).sum());
    }
}
