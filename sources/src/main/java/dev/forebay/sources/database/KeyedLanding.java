package dev.forebay.sources.database;

import static java.util.Objects.requireNonNull;

import dev.forebay.model.filter.Selection;
import dev.forebay.model.service.Cancellation;
import dev.forebay.model.service.TableReads;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.sources.run.Delivery;
import dev.forebay.sources.run.Feed;
import dev.forebay.sources.run.RowValues;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Lands rows by their key. It remembers them, since a delivery cannot read its own rows. */
final class KeyedLanding implements Landing {
    private static final int ENTRY_BYTES = 128;

    private final Supplier<TablePlan> plan;
    private final Delivery delivery;
    private final TableReads reads;
    private final Memory memory;
    private final int[] key;

    /** Rows of the mirror. Null once they have been too many. */
    private @Nullable Map<List<@Nullable Object>, @Nullable Object[]> landed = new HashMap<>();

    private boolean cleared;

    KeyedLanding(Supplier<TablePlan> plan, Delivery delivery, TableReads reads, Memory memory) {
        this.plan = plan;
        this.delivery = delivery;
        this.reads = reads;
        this.memory = memory;
        key = plan.get().mirror().indexesOf(plan.get().mirror().primaryKey());
    }

    /** With a select, the row is one that it has given. */
    @Override
    public void put(@Nullable Object[] given) {
        @Nullable Object[] row = plan.get().toMirror(given);
        feed().add(row, false);
        if (landed != null && memory.take(ENTRY_BYTES + RowValues.weightOf(row))) {
            landed.put(RowValues.keyOf(row, key), row);
        } else {
            landed = null;
        }
    }

    @Override
    public void remove(@Nullable Object[] source) {
        feed().add(plan.get().keyInMirror(source), true);
    }

    @Override
    public void clear() {
        if (landed == null) {
            throw new NeedsCopy();
        }
        TableDefinition mirror = plan.get().mirror();
        landed.values()
                .forEach(row -> feed().add(Arrays.copyOf(row, mirror.columns().size()), true));
        landed.clear();
        if (!cleared) {
            removeCommitted(mirror, reads, feed(), any -> true);
        }
        cleared = true;
    }

    @Override
    public Optional<@Nullable Object[]> find(@Nullable Object[] source) {
        if (landed == null) {
            return Optional.empty();
        }
        TablePlan now = plan.get();
        TableDefinition mirror = now.mirror();
        @Nullable Object[] keyOnly = now.keyInMirror(source);
        List<@Nullable Object[]> found = new ArrayList<>();
        Optional.ofNullable(landed.get(RowValues.keyOf(keyOnly, key))).ifPresent(found::add);
        if (found.isEmpty()) {
            List<Object> values = Arrays.stream(key)
                    .<Object>mapToObj(place -> requireNonNull(keyOnly[place]))
                    .toList();
            RowValues.forEach(reads.get(mirror, values), mirror.columns(), found::add);
        }
        return found.stream()
                .findFirst()
                .map(row -> Arrays.copyOf(row, mirror.columns().size()))
                .map(row -> now.columns().stream()
                        .map(column -> row[mirror.indexOf(mirror.column(column.name()))])
                        .toArray());
    }

    @Override
    public void finish() {
        // Its rows are in the feed already.
    }

    /** @param chosen by a row's key columns */
    static void removeCommitted(
            TableDefinition mirror, TableReads reads, Feed feed, Predicate<@Nullable Object[]> chosen) {
        List<Column> columns = mirror.primaryKey();
        int[] places = mirror.indexesOf(columns);
        Selection keys = new Selection(columns.stream().map(Column::name).toList(), List.of());
        RowValues.forEach(reads.scan(mirror, keys, new Cancellation()), columns, values -> {
            if (chosen.test(values)) {
                @Nullable Object[] row = new Object[mirror.columns().size()];
                for (int i = 0; i < places.length; i++) {
                    row[places[i]] = values[i];
                }
                feed.add(row, true);
            }
        });
    }

    private Feed feed() {
        return delivery.to(plan.get().mirror());
    }
}
