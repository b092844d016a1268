package dev.forebay.sources.database;

import dev.forebay.sources.run.Delivery;
import dev.forebay.sources.run.RowValues;
import dev.forebay.sources.run.SourceRun;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Reads a table's rows from the other database. */
public record SourceRows(DatabaseServer server, Jdbc jdbc, TablePlan plan) {
    private static final long FETCH_BYTES = 16 << 20;
    private static final int MOST_FETCHED = 5000;

    /** A transaction can hold twice as much for one table, and last four times as long. */
    private static final long PART_BYTES = 8L << 30;

    private static final Duration LONGEST_PART = Duration.ofHours(6);

    /** @param rest what follows the table's name in the query */
    public void forEach(String rest, List<?> parameters, Consumer<@Nullable Object[]> sink) {
        List<SourceColumn> columns = plan.columns();
        String query = columns.stream()
                .map(SourceColumn::selected)
                .collect(Collectors.joining(
                        ", ", "SELECT ", " FROM " + plan.shape().from() + rest));
        long[] heaviest = {0};
        jdbc.read(query, parameters, server.firstFetchSize(), result -> {
            @Nullable Object[] row = new Object[columns.size()];
            for (int i = 0; i < row.length; i++) {
                row[i] = plan.valueOf(i, columns.get(i).reader().read(result, i + 1));
            }
            long weight = RowValues.weightOf(row);
            if (weight > heaviest[0] && server.firstFetchSize() > 0) {
                heaviest[0] = weight;
                result.setFetchSize((int) Math.max(1, Math.min(MOST_FETCHED, FETCH_BYTES / weight)));
            }
            sink.accept(row);
        });
    }

    /**
     * Replaces the mirror's rows. The caller commits the last part, which is all of them unless they are very many.
     *
     * @param witness sees each row, and may throw
     */
    public void copy(SourceRun run, Delivery delivery, Consumer<@Nullable Object[]> witness) {
        Landing landing = Landing.of(() -> plan, delivery, run.means().reads(), new Landing.Memory(0));
        landing.clear();
        long[] partBeganNanos = {System.nanoTime()};
        forEach("", List.of(), row -> {
            witness.accept(row);
            run.pace(1);
            landing.put(row);
            if (delivery.bytes() > PART_BYTES || System.nanoTime() - partBeganNanos[0] > LONGEST_PART.toNanos()) {
                delivery.commit(Optional.empty(), 0);
                partBeganNanos[0] = System.nanoTime();
            }
        });
        landing.finish();
    }
}
