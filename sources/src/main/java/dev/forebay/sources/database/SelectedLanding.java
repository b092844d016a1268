package dev.forebay.sources.database;

import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.Names;
import dev.forebay.sources.run.RowValues;
import dev.forebay.sources.run.Select;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Passes the last change of each key through the table's select. A key for which it gives no row is deleted. */
final class SelectedLanding implements Landing {
    private static final int BATCH_ROWS = 20_000;
    private static final long BATCH_BYTES = 8 << 20;

    private final Supplier<TablePlan> plan;
    private final KeyedLanding next;
    private final Map<List<@Nullable Object>, @Nullable Object[]> waiting = new LinkedHashMap<>();
    private final int[] key;
    private long waitingBytes;

    SelectedLanding(Supplier<TablePlan> plan, KeyedLanding next) {
        this.plan = plan;
        this.next = next;
        key = plan.get().key();
    }

    @Override
    public void put(@Nullable Object[] row) {
        waiting.put(RowValues.keyOf(row, key), row);
        waitingBytes += RowValues.weightOf(row);
        if (waiting.size() >= BATCH_ROWS || waitingBytes >= BATCH_BYTES) {
            finish();
        }
    }

    @Override
    public void remove(@Nullable Object[] row) {
        waiting.remove(RowValues.keyOf(row, key));
        next.remove(row);
    }

    @Override
    public void clear() {
        waiting.clear();
        next.clear();
    }

    /** The mirror does not have the source's rows. */
    @Override
    public Optional<@Nullable Object[]> find(@Nullable Object[] row) {
        return Optional.ofNullable(waiting.get(RowValues.keyOf(row, key)))
                .map(found -> Arrays.copyOf(found, plan.get().columns().size()));
    }

    @Override
    public void finish() {
        TablePlan now = plan.get();
        Select select = now.select().orElseThrow();
        List<String> names = select.outputs().stream()
                .map(column -> Names.fold(column.name()))
                .toList();
        int[] outputKey = Arrays.stream(key)
                .map(place -> names.indexOf(Names.fold(now.columns().get(place).name())))
                .toArray();
        select.run(
                waiting.values().stream()
                        .map(row -> Arrays.copyOf(row, now.columns().size()))
                        .toList(),
                output -> {
                    if (waiting.remove(RowValues.keyOf(output, outputKey)) == null) {
                        throw new ForebayException(
                                ErrorCode.INVALID_ROW,
                                "Its 'select' gives the key %s twice, or changes a key; it may give one row for each that comes in"
                                        .formatted(RowValues.keyOf(output, outputKey)));
                    }
                    next.put(output);
                });
        waiting.values().forEach(next::remove);
        waiting.clear();
        waitingBytes = 0;
    }
}
