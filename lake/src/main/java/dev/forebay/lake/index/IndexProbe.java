package dev.forebay.lake.index;

import dev.forebay.lake.duckdb.FilterSql;
import dev.forebay.model.filter.Filter;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.SecondaryIndex;
import dev.forebay.model.table.TableDefinition;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** A read's filters on one indexed column, as they are put to that index's files. */
final class IndexProbe {
    /** Each costs a page for every million rows. */
    private static final int MOST_BLOOM_VALUES = 256;

    private final SecondaryIndex index;
    private final IndexId id;
    private final List<Filter> filters;
    private final List<Sought> values;
    private final List<byte[]> lowerBounds;
    private final List<byte[]> upperBounds;

    @SuppressWarnings("ArrayRecordComponent") // It is never compared.
    private record Sought(byte[] key, long hash) {}

    /** @param blocks those of a sorted index that may hold a row of {@code ranges} which passes, of {@code allBlocks} */
    record Found(List<RowRange> ranges, List<IndexFormat.Block> blocks, int allBlocks) {}

    private IndexProbe(TableDefinition table, SecondaryIndex index, List<Filter> filters) {
        this.index = index;
        this.filters = filters;
        id = IndexId.of(table, index);
        values = filters.stream()
                .filter(filter -> filter.operator() == Filter.Operator.IN)
                .map(Filter::values)
                .min(Comparator.comparingInt(List::size))
                .orElse(List.of())
                .stream()
                .map(value -> new Sought(IndexKeys.keyOf(value), IndexKeys.hashOf(value)))
                .sorted(Comparator.comparing(Sought::key, Arrays::compareUnsigned))
                .toList();
        lowerBounds = keysOf(Set.of(Filter.Operator.GREATER, Filter.Operator.GREATER_OR_EQUAL));
        upperBounds = keysOf(Set.of(Filter.Operator.LESS, Filter.Operator.LESS_OR_EQUAL));
    }

    /** Empty if the index can tell nothing about these filters. */
    static Optional<IndexProbe> of(TableDefinition table, SecondaryIndex index, List<Filter> filters) {
        Column column = table.column(index.column());
        List<Filter> usable = filters.stream()
                .filter(filter -> table.column(filter.column()).equals(column))
                .filter(filter -> filter.operator() != Filter.Operator.NOT_EQUAL)
                .filter(filter -> FilterSql.of(column, filter).isPresent())
                .toList();
        return Optional.of(new IndexProbe(table, index, usable))
                .filter(probe ->
                        index.kind() == SecondaryIndex.Kind.SORTED ? !usable.isEmpty() : probe.asksBloomFilters());
    }

    SecondaryIndex index() {
        return index;
    }

    IndexId id() {
        return id;
    }

    List<Filter> filters() {
        return filters;
    }

    Found search(IndexReader file, long rows) throws IOException {
        List<IndexFormat.Block> all = file.directory().blocks();
        List<RowRange> ranges = List.of(new RowRange(0, rows));
        List<Sought> present = values;
        if (asksBloomFilters()) {
            BitSet seen = new BitSet();
            ranges = zones(file, rows, seen);
            present = seen.stream().mapToObj(values::get).toList();
        }
        if (ranges.isEmpty() || id.kind() == SecondaryIndex.Kind.BLOOM) {
            return new Found(ranges, List.of(), 0);
        }
        List<byte[]> keys = present.stream().map(Sought::key).toList();
        List<IndexFormat.Block> blocks =
                all.stream().filter(block -> mayMatch(block, keys)).toList();
        return new Found(blocks.isEmpty() ? List.of() : ranges, blocks, all.size());
    }

    private boolean asksBloomFilters() {
        return !values.isEmpty() && values.size() <= MOST_BLOOM_VALUES;
    }

    /** @param seen gets the place of each value that some zone may hold */
    private List<RowRange> zones(IndexReader file, long rows, BitSet seen) throws IOException {
        List<RowRange> ranges = new ArrayList<>();
        long firstPage = 0;
        for (BloomSection section : BloomSection.of(rows)) {
            long zones = 0;
            for (int i = 0; i < values.size(); i++) {
                long hash = values.get(i).hash();
                long own = BloomSection.zonesIn(file.page(firstPage + section.pageOf(hash)), hash);
                seen.set(i, seen.get(i) || own != 0);
                zones |= own;
            }
            ranges.addAll(section.rangesOf(zones));
            firstPage += section.pages();
        }
        return RowRange.joined(ranges, 0);
    }

    /** @param keys in order; none if the filters name no values */
    private boolean mayMatch(IndexFormat.Block block, List<byte[]> keys) {
        if (!keys.isEmpty()) {
            int found = Collections.binarySearch(keys, block.least(), Arrays::compareUnsigned);
            int next = found >= 0 ? found : -found - 1;
            if (next == keys.size() || Arrays.compareUnsigned(keys.get(next), block.greatest()) > 0) {
                return false;
            }
        }
        return lowerBounds.stream().allMatch(bound -> Arrays.compareUnsigned(block.greatest(), bound) >= 0)
                && upperBounds.stream().allMatch(bound -> Arrays.compareUnsigned(block.least(), bound) <= 0);
    }

    private List<byte[]> keysOf(Set<Filter.Operator> operators) {
        return filters.stream()
                .filter(filter -> operators.contains(filter.operator()))
                .map(filter -> IndexKeys.keyOf(filter.values().get(0)))
                .toList();
    }
}
