package dev.forebay.model.table;

import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A place in a table's incremental view: for each shard, the offset of the next change. In a shard that the table has
 * gained since, that is 0.
 */
public record Position(TableId table, List<Long> offsets) {
    private static final Pattern FORM = Pattern.compile("p(\\d{1,18}):([\\d,]+)");

    public Position {
        offsets = List.copyOf(offsets);
    }

    public static Position of(TableId table, long... offsets) {
        return new Position(table, Arrays.stream(offsets).boxed().toList());
    }

    /** Before the table's first change. */
    public static Position origin(TableDefinition table) {
        return of(table.id(), new long[table.shards()]);
    }

    /** Reads what {@link #toString} wrote. */
    public static Position parse(String text) {
        Matcher parts = FORM.matcher(text);
        List<String> offsets = parts.matches() ? List.of(parts.group(2).split(",", -1)) : List.of("");
        if (!offsets.stream().allMatch(offset -> offset.matches("\\d{1,18}"))) {
            throw new ForebayException(
                    ErrorCode.INVALID_ARGUMENT, "'" + text + "' is not a position; one looks like p7:120,98,133,101");
        }
        return new Position(
                new TableId(Long.parseLong(parts.group(1))),
                offsets.stream().map(Long::valueOf).toList());
    }

    public long offset(int shard) {
        return shard < offsets.size() ? offsets.get(shard) : 0;
    }

    /** The same place, naming at least this many shards. */
    public Position across(int shards) {
        return shards <= offsets.size() ? this : of(table, Arrays.copyOf(toArray(), shards));
    }

    /** Whether the table has, or may once have had, as many shards as this names. */
    public boolean fits(TableDefinition definition) {
        return table.equals(definition.id())
                && (definition.isRawTopic()
                        ? offsets.size() <= definition.shards()
                        : offsets.size() == definition.shards());
    }

    public long[] toArray() {
        return offsets.stream().mapToLong(Long::longValue).toArray();
    }

    /** The number of changes before this position. */
    public long total() {
        return offsets.stream().mapToLong(Long::longValue).sum();
    }

    /** Whether no shard's offset is less than in {@code other}. */
    public boolean hasReached(Position other) {
        return IntStream.range(0, other.offsets.size()).allMatch(shard -> offset(shard) >= other.offset(shard));
    }

    @Override
    public boolean equals(@Nullable Object object) {
        return object instanceof Position other
                && table.equals(other.table)
                && hasReached(other)
                && other.hasReached(this);
    }

    @Override
    public int hashCode() {
        return 31 * table.hashCode() + Long.hashCode(total());
    }

    @Override
    public String toString() {
        return offsets.stream().map(String::valueOf).collect(Collectors.joining(",", "p" + table + ":", ""));
    }
}
