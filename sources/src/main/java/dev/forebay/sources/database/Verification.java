package dev.forebay.sources.database;

import static java.util.Objects.requireNonNull;

import dev.forebay.model.batch.BatchStream;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.filter.Selection;
import dev.forebay.model.service.Cancellation;
import dev.forebay.model.service.SourceComparison;
import dev.forebay.model.service.Start;
import dev.forebay.model.service.Subscription;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.Position;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.sources.run.RowValues;
import dev.forebay.sources.run.SourceMeans;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Compares mirrors with their tables, by counts and checksums, while both go on changing. */
public record Verification(DatabaseServer server, TableChoice choice, SourceMeans means, Runnable check) {
    private static final int MOST_CHANGING = 1_000_000;
    private static final int SELECTED_AT_ONCE = 10_000;
    private static final Duration POLL = Duration.ofMillis(200);

    /** The sum of one side's rows, but for those that are changing. */
    private final class Tally {
        private final TablePlan plan;
        private final Set<Object> changing;
        private final int[] key;
        private long rows;
        private long checksum;

        Tally(TablePlan plan, Set<Object> changing) {
            this.plan = plan;
            this.changing = changing;
            key = plan.mirror().indexesOf(plan.mirror().primaryKey());
        }

        /** @param row of the mirror's columns */
        void add(@Nullable Object[] row) {
            check.run();
            if (plan.isKeyless()) {
                row[key[0]] = null;
            }
            UUID digest = RowValues.digestOf(row, plan.mirror().columns());
            if (!changing.contains(plan.isKeyless() ? digest : RowValues.keyOf(row, key))) {
                rows++;
                checksum += digest.getMostSignificantBits();
            }
        }

        SourceComparison.Side side() {
            return new SourceComparison.Side(rows, checksum);
        }
    }

    /** @param catchUp empty for mirrors that follow no log, and so should be equal only if nothing has changed */
    public List<SourceComparison> of(List<String> tables, Optional<Runnable> catchUp) {
        List<TableShape> shapes;
        try (Jdbc jdbc = server.connect()) {
            shapes = server.tables(jdbc, choice);
        }
        return shapes.stream()
                .filter(shape -> tables.contains(shape.name()))
                .map(shape -> compare(
                        new TablePlan(
                                shape,
                                choice,
                                List.of(),
                                means,
                                spec -> means.catalog().table(spec.name())),
                        catchUp))
                .toList();
    }

    /** The mirror is read at a later moment than the source. A key that differs only for that is among its changes since an earlier one. */
    private SourceComparison compare(TablePlan plan, Optional<Runnable> catchUp) {
        TableDefinition mirror = plan.mirror();
        Position earlier = means.reads()
                .awaitProgress(mirror, Optional.empty(), Duration.ZERO)
                .end();
        try (Jdbc jdbc = server.connect()) {
            server.beginSnapshot(jdbc, plan.shape());
            catchUp.ifPresent(Runnable::run);
            Set<Object> changing = new HashSet<>();
            Tally own = new Tally(plan, changing);
            Selection all =
                    new Selection(mirror.columns().stream().map(Column::name).toList(), List.of());
            try (BatchStream rows = means.reads().scan(mirror, all, new Cancellation())) {
                // Its first batch is of a moment before the last of those changes.
                boolean more = rows.next();
                catchUp.ifPresent(any -> addChangesSince(earlier, plan, changing));
                for (; more; more = rows.next()) {
                    for (int row = 0; row < rows.batch().getRowCount(); row++) {
                        own.add(RowValues.read(rows.batch(), mirror.columns(), row));
                    }
                }
            }
            return new SourceComparison.Counted(
                    mirror.name(), sourceSide(jdbc, plan, changing), own.side(), changing.size());
        }
    }

    private SourceComparison.Side sourceSide(Jdbc jdbc, TablePlan plan, Set<Object> changing) {
        Tally tally = new Tally(plan, changing);
        List<@Nullable Object[]> waiting = new ArrayList<>();
        Consumer<@Nullable Object[]> count = row -> tally.add(plan.toMirror(row));
        new SourceRows(server, jdbc, plan).forEach("", List.of(), row -> {
            if (plan.select().isEmpty()) {
                count.accept(row);
            } else if (waiting.add(row) && waiting.size() == SELECTED_AT_ONCE) {
                plan.select().get().run(waiting, count);
                waiting.clear();
            }
        });
        plan.select().ifPresent(select -> select.run(waiting, count));
        return tally.side();
    }

    private void addChangesSince(Position earlier, TablePlan plan, Set<Object> changing) {
        List<Column> key = plan.mirror().primaryKey();
        int[] places = IntStream.range(0, key.size()).toArray();
        Selection keys = new Selection(key.stream().map(Column::name).toList(), List.of());
        try (Subscription changes = means.reads().subscribe(plan.mirror(), new Start.At(earlier), keys, false)) {
            for (Subscription.Poll found = changes.poll(POLL);
                    found != Subscription.Poll.END;
                    found = changes.poll(POLL)) {
                for (int row = 0;
                        found == Subscription.Poll.BATCH
                                && row < changes.batch().getRowCount();
                        row++) {
                    @Nullable Object[] values = RowValues.read(changes.batch(), key, row);
                    changing.add(
                            plan.isKeyless()
                                    ? KeylessLanding.digestIn((byte[]) requireNonNull(values[0]))
                                    : RowValues.keyOf(values, places));
                }
                if (changing.size() > MOST_CHANGING) {
                    throw new ForebayException(
                            ErrorCode.CONFLICT,
                            "More than %d keys of %s changed while it was compared; try again"
                                    .formatted(MOST_CHANGING, plan.mirror().name()));
                }
            }
        }
    }
}
