package dev.forebay.sources.capture;

import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.Names;
import dev.forebay.sources.database.Landing;
import dev.forebay.sources.database.Mirrored;
import dev.forebay.sources.database.TablePlan;
import dev.forebay.sources.run.Delivery;
import dev.forebay.sources.run.RowValues;
import dev.forebay.sources.run.SourceRun;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Applies the log's changes to the mirrors, in the open delivery. */
final class Applier {
    private static final long MEMORY_BYTES = 64 << 20;

    private final SourceRun run;
    private final Delivery delivery;
    private final BiFunction<TablePlan, @Nullable String[], Optional<@Nullable String[]>> reread;
    private final Map<Mirrored, Open> landings = new LinkedHashMap<>();
    private final Map<Mirrored, Layout> layouts = new HashMap<>();
    private final Set<Mirrored> rereadTables = new HashSet<>();
    private Landing.Memory memory = new Landing.Memory(MEMORY_BYTES);

    /** @param copies as the table had it; with a later count, its rows have been withdrawn */
    private record Open(Landing landing, int copies) {}

    /** @param places for each of the plan's columns, its place in the log's rows, or -1 if those are older than it */
    private record Layout(TablePlan plan, List<String> columns, int[] places) {}

    /** @param reread as {@link LoggingServer#reread} */
    Applier(
            SourceRun run,
            Delivery delivery,
            BiFunction<TablePlan, @Nullable String[], Optional<@Nullable String[]>> reread) {
        this.run = run;
        this.delivery = delivery;
        this.reread = reread;
    }

    void apply(Mirrored table, LogEvent.Change change) {
        Landing landing = landingOf(table);
        if (change.kind() == LogEvent.Kind.TRUNCATE) {
            landing.clear();
            return;
        }
        TablePlan plan = table.plan();
        int[] places = placesOf(table, change.columns());
        @Nullable String[] before = arranged(change.before(), places);
        @Nullable String[] after = arranged(change.after(), places);
        @Nullable
        Object[] old = before == null ? null : plan.isKeyless() ? valuesOf(plan, before) : keyOf(plan, before);
        @Nullable Object[] row = after == null ? null : wholeRow(table, landing, after, old);
        int[] key = plan.key();
        if (old != null
                && (row == null || key.length == 0 || !RowValues.keyOf(old, key).equals(RowValues.keyOf(row, key)))) {
            landing.remove(old);
        } else if (old == null && (row == null || (key.length == 0 && change.kind() == LogEvent.Kind.UPDATE))) {
            throw new ForebayException(
                    ErrorCode.INVALID_ROW, "The log does not say which row was changed. CALL resync copies it again");
        }
        if (row != null) {
            landing.put(row);
        }
    }

    /** Before a commit: gives the step that sends each table's last rows. */
    void finish(BiConsumer<Mirrored, Runnable> guard) {
        landings.forEach((table, open) -> {
            if (open.copies == table.copies()) {
                guard.accept(table, () -> {
                    open.landing.finish();
                    delivery.to(table.plan().mirror()).flush();
                });
            }
        });
        landings.clear();
        memory = new Landing.Memory(MEMORY_BYTES);
    }

    boolean isHalfFull() {
        return memory.freeBytes() < MEMORY_BYTES / 2;
    }

    boolean hasRows() {
        return !landings.isEmpty();
    }

    private Landing landingOf(Mirrored table) {
        Open open = landings.get(table);
        if (open == null || open.copies != table.copies()) {
            open = new Open(Landing.of(table::plan, delivery, run.means().reads(), memory), table.copies());
            landings.put(table, open);
        }
        return open.landing;
    }

    /** With the values that the log has left out. */
    private @Nullable Object[] wholeRow(
            Mirrored table, Landing landing, @Nullable String[] texts, @Nullable Object @Nullable [] old) {
        TablePlan plan = table.plan();
        @Nullable Object[] row = valuesOf(plan, texts);
        int[] missing = IntStream.range(0, texts.length)
                .filter(place -> LogEvent.UNCHANGED.equals(texts[place]))
                .toArray();
        if (missing.length == 0) {
            return row;
        }
        // What was read under the old key, which the row has left by now, was not this row's.
        Optional<@Nullable Object[]> earlier =
                old != null && rereadTables.contains(table) ? Optional.empty() : landing.find(old == null ? row : old);
        if (earlier.isEmpty()) {
            rereadTables.add(table);
        }
        // The source's present value may be a later one, whose own change is then still to come.
        Optional<@Nullable String[]> present = earlier.isPresent() ? Optional.empty() : reread.apply(plan, texts);
        for (int place : missing) {
            row[place] = earlier.isPresent()
                    ? earlier.get()[place]
                    : plan.valueOf(place, present.isPresent() ? present.get()[place] : null);
        }
        return row;
    }

    @SuppressWarnings("ReferenceEquality") // Both stay the same objects while they are the same.
    private int[] placesOf(Mirrored table, List<String> columns) {
        Layout known = layouts.get(table);
        if (known == null || known.plan != table.plan() || known.columns != columns) {
            List<String> folded = columns.stream().map(Names::fold).toList();
            int[] places = table.plan().columns().stream()
                    .mapToInt(column -> folded.indexOf(Names.fold(column.name())))
                    .toArray();
            known = new Layout(table.plan(), columns, places);
            layouts.put(table, known);
        }
        return known.places;
    }

    private static @Nullable String @Nullable [] arranged(@Nullable String @Nullable [] texts, int[] places) {
        if (texts == null) {
            return null;
        }
        @Nullable String[] arranged = new String[places.length];
        for (int i = 0; i < places.length; i++) {
            arranged[i] = places[i] < 0 ? null : texts[places[i]];
        }
        return arranged;
    }

    private static @Nullable Object[] valuesOf(TablePlan plan, @Nullable String[] texts) {
        @Nullable Object[] row = new Object[texts.length];
        for (int place = 0; place < row.length; place++) {
            row[place] = LogEvent.UNCHANGED.equals(texts[place]) ? null : plan.valueOf(place, texts[place]);
        }
        return row;
    }

    private static @Nullable Object[] keyOf(TablePlan plan, @Nullable String[] texts) {
        @Nullable Object[] row = new Object[texts.length];
        for (int place : plan.key()) {
            row[place] = plan.valueOf(place, texts[place]);
        }
        return row;
    }
}
