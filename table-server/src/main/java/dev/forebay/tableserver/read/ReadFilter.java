package dev.forebay.tableserver.read;

import static java.util.Objects.requireNonNull;

import dev.forebay.model.batch.Rows;
import dev.forebay.model.filter.Filter;
import dev.forebay.model.filter.RowFilter;
import dev.forebay.model.key.KeyBuckets;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.tableserver.block.BlockRows;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** A read's filters on a table's own columns, sorted by how early each may be applied. */
public final class ReadFilter {
    private final RowFilter onEveryChange;
    private final RowFilter onUpserts;
    private final BitSet shards;
    private final int knownShards;
    private final boolean deletesAreWhole;

    public ReadFilter(TableDefinition table, List<Filter> filters) {
        Map<Boolean, List<Filter>> byKey = filters.stream()
                .collect(Collectors.partitioningBy(
                        filter -> !table.isKeyed() || table.mergeKey().contains(table.column(filter.column()))));
        onEveryChange = new RowFilter(table, requireNonNull(byKey.get(true)));
        onUpserts = new RowFilter(table, requireNonNull(byKey.get(false)));
        knownShards = table.shards();
        deletesAreWhole = table.options().hasFullChangelog();
        shards = KeyBuckets.matching(table, filters, table.shards());
    }

    /** What is safe below the merge: all the changes of a key pass it, or none does. */
    public RowFilter belowMerge() {
        return onEveryChange;
    }

    boolean mayMatch(int shard) {
        return shard >= knownShards || shards.get(shard);
    }

    /** For the incremental view, where a delete may have no values to filter by. */
    Rows apply(BlockRows changes) {
        Rows rows = onEveryChange.apply(changes.columns(), changes.rows());
        return onUpserts.isEmpty()
                ? rows
                : rows.filter(row -> (!deletesAreWhole && changes.block().isDelete(row))
                        || onUpserts.matches(changes.columns(), row));
    }
}
