package dev.forebay.tableserver.plan;

import dev.forebay.lake.LakeGroups;
import dev.forebay.model.filter.Filter;
import dev.forebay.model.filter.ImpliedFilters;
import dev.forebay.model.filter.RowFilter;
import dev.forebay.model.plan.ShardRange;
import dev.forebay.model.plan.Sources;
import dev.forebay.model.plan.Statistics;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.tableserver.block.BlockRows;
import dev.forebay.tableserver.block.OpenBlock;
import dev.forebay.tableserver.plan.GroupFinder.GroupId;
import dev.forebay.tableserver.read.ChangeChunk;
import dev.forebay.tableserver.read.Pin;
import dev.forebay.tableserver.read.ReadFilter;
import dev.forebay.tableserver.read.ShardCursor;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Finds the file groups that a pin's unflushed changes reach, and between which offsets. What an edit has forgotten of a
 * partition lies before all that is left of it, so these ranges can later be read with no knowledge of the edits.
 */
final class UnflushedSurvey {
    static final long CHUNK_BYTES = 16 << 20;

    private final Pin pin;
    private final TableDefinition table;
    private final List<Filter> filters;
    private final LakeGroups lake;
    private final Map<GroupId, Extent> extents = new LinkedHashMap<>();

    private static final class Extent {
        final int shard;
        long from = Long.MAX_VALUE;
        long to;
        long rows;
        long bytes;
        long deletes;

        Extent(int shard) {
            this.shard = shard;
        }

        /** Of a run of the part's rows. */
        void add(BlockRows part, int first, int end) {
            OpenBlock block = part.block();
            from = Math.min(from, block.firstOffset() + part.rows().get(first));
            to = Math.max(to, block.firstOffset() + part.rows().get(end - 1) + 1);
            rows += end - first;
            bytes += (long) block.bytes() * (end - first) / block.rows();
            for (int nth = first; nth < end; nth++) {
                deletes += block.isDelete(part.rows().get(nth)) ? 1 : 0;
            }
        }
    }

    private UnflushedSurvey(Pin pin, List<Filter> filters) {
        this.pin = pin;
        this.filters = filters;
        table = pin.definition();
        lake = pin.lake().groups();
    }

    /** An append table has one entry for each shard. */
    static Map<GroupId, Sources.Unflushed> of(Pin pin, List<Filter> asked) {
        UnflushedSurvey survey = new UnflushedSurvey(pin, asked);
        List<Filter> filters = ImpliedFilters.addTo(pin.definition(), asked);
        RowFilter belowMerge = new ReadFilter(pin.definition(), filters).belowMerge();
        for (ShardCursor cursor : pin.cursors(filters, pin.lake().flushed(), pin.position())) {
            while (cursor.hasMore()) {
                try (ChangeChunk chunk = ChangeChunk.read(cursor, CHUNK_BYTES)) {
                    survey.add(chunk.passing(belowMerge));
                }
            }
        }
        Map<GroupId, Sources.Unflushed> found = new LinkedHashMap<>();
        survey.extents.forEach((group, extent) -> found.put(group, survey.describe(group, extent)));
        return found;
    }

    private void add(List<BlockRows> parts) {
        if (!table.isKeyed()) {
            parts.forEach(part ->
                    add(new GroupId("", part.shard()), part, 0, part.rows().count()));
            return;
        }
        GroupFinder finder = new GroupFinder(table, pin.lakeTable(), lake::buckets);
        for (BlockRows part : parts) {
            int[] numbers = finder.of(part);
            int from = 0;
            for (int nth = 1; nth <= numbers.length; nth++) {
                if (nth == numbers.length || numbers[nth] != numbers[from]) {
                    add(finder.groups().get(numbers[from]), part, from, nth);
                    from = nth;
                }
            }
        }
    }

    private void add(GroupId group, BlockRows part, int from, int to) {
        extents.computeIfAbsent(group, any -> new Extent(part.shard())).add(part, from, to);
    }

    private Sources.Unflushed describe(GroupId group, Extent extent) {
        return new Sources.Unflushed(
                new ShardRange(extent.shard, extent.from, extent.to),
                group.partitionPath(),
                group.bucket(),
                table.isKeyed() ? lake.buckets(group.partitionPath()) : table.shards(),
                pin.isPast(),
                filters.size(),
                new Statistics(extent.rows, extent.bytes),
                extent.deletes);
    }
}
