package dev.forebay.lake.adopt;

import dev.forebay.lake.layout.FileGroup;
import dev.forebay.model.filter.Filter;
import dev.forebay.model.filter.ValueRange;
import dev.forebay.model.table.Column;
import dev.forebay.model.value.Values;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One file group of an adopted table, and what was learned by reading it.
 *
 * @param shape names the base file's columns in {@link AdoptedState#shapes}; empty if only Hudi's reader reads it right
 * @param keys the name of our file of its keys
 * @param ranges of key and partition columns, by name. They come from the rows, so they suit any key generator.
 */
record Slice(SliceFiles files, String shape, String keys, long rows, Map<String, Range> ranges) {

    /** Values as text. */
    record Range(@Nullable String least, @Nullable String greatest, boolean nulls) {}

    FileGroup.Id group() {
        return files.group();
    }

    /** False only if no row passes {@code filter}, which is typed and on {@code column}. */
    boolean mayMatch(Column column, Filter filter) {
        Range range = ranges.get(column.name());
        return range == null
                || filter.mayMatch(
                        new ValueRange(parse(column, range.least()), parse(column, range.greatest()), range.nulls()));
    }

    private static @Nullable Object parse(Column column, @Nullable String text) {
        return text == null ? null : Values.coerce(column.type(), text);
    }
}
