package dev.forebay.lake.merge;

import dev.forebay.lake.duckdb.SqlText;
import dev.forebay.lake.layout.MetaColumns;
import dev.forebay.model.merge.MergeRule;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.TableDefinition;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The merge rule as joins. Only keys, ordering values and sequences go into a hash table, which can spill. Whole rows
 * just stream past it, so DuckDB pushes projections and filters down to their files.
 */
public final class MergeSql {
    private final List<Column> key;
    private final @Nullable Column ordering;
    private final List<Column> deciding;

    public MergeSql(TableDefinition table) {
        key = table.primaryKey();
        ordering = table.orderingColumn().orElse(null);
        deciding = Changes.including(key, table.orderingColumn().stream().toList());
    }

    /** The columns that decide a merge: the key and the ordering column. */
    List<Column> decidingColumns() {
        return deciding;
    }

    /** The candidates that none of the rivals replaces. A change never replaces itself. */
    public Changes standing(Changes candidates, Changes rivals) {
        return join(candidates, "ANTI", () -> rivals.select(deciding), " AND " + wins("other", "own"));
    }

    /** The changes whose keys are in a query's result. */
    public Changes withKeys(Changes changes, Supplier<String> keys) {
        return join(changes, "SEMI", keys, "");
    }

    /**
     * The rows that are left when {@code newer} changes are merged into base files.
     *
     * @param newer at least one
     */
    public Changes liveRows(Optional<Changes> base, List<Changes> newer, Optional<Changes> tombstones) {
        List<Changes> candidates = new ArrayList<>(base.stream().toList());
        candidates.addAll(newer);
        List<Changes> rivals = new ArrayList<>(newer);
        tombstones.ifPresent(rivals::add);
        if (ordering != null && base.isPresent()) {
            rivals.add(beatingLateChanges(base.get(), Changes.union(newer), ordering));
        }
        return standing(
                Changes.union(candidates).where("NOT " + MetaColumns.DELETED, List.of()), Changes.union(rivals));
    }

    /** The one winner, be it a delete, of each key in a query's result. */
    public Changes winners(Changes all, Supplier<String> keys) {
        return columns -> {
            List<Column> carried = Changes.including(columns, deciding);
            Changes found = some -> "SELECT " + Changes.outputs(some) + " FROM _forebay_found";
            return "WITH _forebay_found AS MATERIALIZED (%s) %s"
                    .formatted(
                            withKeys(all, keys).select(carried),
                            standing(found, found).select(columns));
        };
    }

    /** Keeps base rows out of the hash table unless they beat something, which in a stream that is in order none do. */
    private Changes beatingLateChanges(Changes base, Changes newer, Column orderedBy) {
        String greatest =
                "(SELECT max(%s) FROM (%s))".formatted(SqlText.name(orderedBy), base.select(List.of(orderedBy)));
        Changes late = newer.where(SqlText.name(orderedBy) + " < " + greatest, deciding);
        return join(base, "SEMI", () -> late.select(deciding), " AND " + wins("own", "other"));
    }

    private Changes join(Changes own, String kind, Supplier<String> other, String moreConditions) {
        String sameKey = key.stream()
                .map(column -> "own.%1$s = other.%1$s".formatted(SqlText.name(column)))
                .collect(Collectors.joining(" AND "));
        return columns -> "SELECT %s FROM (%s) AS own %s JOIN (%s) AS other ON %s%s"
                .formatted(
                        Changes.outputs(columns),
                        own.select(Changes.including(columns, deciding)),
                        kind,
                        other.get(),
                        sameKey,
                        moreConditions);
    }

    private String wins(String challenger, String holder) {
        return MergeRule.winsSql(change(challenger), change(holder));
    }

    private MergeRule.SqlChange change(String alias) {
        return new MergeRule.SqlChange(
                ordering == null ? null : alias + "." + SqlText.name(ordering), alias + "." + Changes.SEQUENCE);
    }
}
