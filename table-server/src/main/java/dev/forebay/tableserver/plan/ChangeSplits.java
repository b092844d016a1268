package dev.forebay.tableserver.plan;

import dev.forebay.model.key.KeyBuckets;
import dev.forebay.model.plan.ReadRequest;
import dev.forebay.model.plan.ShardRange;
import dev.forebay.model.plan.Sources;
import dev.forebay.model.plan.Statistics;
import dev.forebay.model.table.Position;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.tableserver.read.ChangeFilter;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;

/** Divides a range of the incremental view by shard, and long ones further. */
final class ChangeSplits {
    private static final int MOST_PER_SHARD = 256;

    private ChangeSplits() {}

    static List<Sources> of(ReadRequest request, Position from, Position to) {
        TableDefinition table = request.table();
        ChangeFilter onChanges = new ChangeFilter(table, request.filters());
        BitSet shards = KeyBuckets.matching(table, onChanges.others(), table.shards());
        List<Sources> splits = new ArrayList<>();
        shards.stream().filter(onChanges::mayMatch).forEach(shard -> {
            long first = Math.max(from.offset(shard), onChanges.leastOffset());
            long end = Math.min(to.offset(shard) - 1, onChanges.greatestOffset()) + 1;
            long rows = Math.max(
                    request.splitBytes() / Statistics.guess(table, 1).bytes(), (end - first) / MOST_PER_SHARD + 1);
            for (long start = first; start < end; start += Math.min(rows, end - start)) {
                long count = Math.min(rows, end - start);
                splits.add(
                        Sources.ofChanges(new ShardRange(shard, start, start + count), Statistics.guess(table, count)));
            }
        });
        return splits;
    }
}
