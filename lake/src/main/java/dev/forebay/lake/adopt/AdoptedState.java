package dev.forebay.lake.adopt;

import dev.forebay.lake.layout.FileGroup;
import dev.forebay.model.filter.Filter;
import dev.forebay.model.table.TableDefinition;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * An adopted table as of one of its owner's commits.
 *
 * @param number rises by one with each commit that is taken in
 * @param shapes the column names of base files, under a digest of their names and types
 * @param taken the commits that it holds, of those that were on the active timeline
 * @param horizon no commit that it lacks was requested before this instant
 * @param untold the rows whose removal the incremental view lacks, if any
 */
record AdoptedState(
        long number,
        OwnerSchema schema,
        List<Slice> slices,
        Map<String, List<String>> shapes,
        Set<String> taken,
        String horizon,
        @Nullable Untold untold) {

    record Untold(long rows, long sinceMillis) {}

    static AdoptedState empty(OwnerSchema schema) {
        return new AdoptedState(0, schema, List.of(), Map.of(), Set.of(), "", null);
    }

    Map<FileGroup.Id, Slice> byGroup() {
        Map<FileGroup.Id, Slice> groups = new LinkedHashMap<>();
        slices.forEach(slice -> groups.put(slice.group(), slice));
        return groups;
    }

    AdoptedState plusUntold(long rows, Instant now) {
        Untold sum = untold == null
                ? new Untold(rows, now.toEpochMilli())
                : new Untold(untold.rows() + rows, untold.sinceMillis());
        return new AdoptedState(number, schema, slices, shapes, taken, horizon, sum);
    }

    List<Slice> matching(TableDefinition table, List<Filter> filters) {
        return slices.stream()
                .filter(slice ->
                        filters.stream().allMatch(filter -> slice.mayMatch(table.column(filter.column()), filter)))
                .toList();
    }
}
