package dev.forebay.sql.query;

import dev.forebay.model.batch.BatchStream;
import dev.forebay.model.service.Cancellation;
import dev.forebay.sql.duckdb.Run;
import dev.forebay.sql.duckdb.Runs;
import dev.forebay.tableserver.PinnedTable;
import java.time.Duration;
import java.util.function.Consumer;

/**
 * Scans pinned tables for the queries of other nodes. The scans have places of their own: if they shared those of
 * statements, two busy nodes would each wait for a place that a query waiting for the other holds.
 */
public final class PartScans implements AutoCloseable {
    private final QueryRunner runner;
    private final Runs runs;

    public PartScans(QueryRunner runner, Duration timeLimit) {
        this.runner = runner;
        runs = new Runs(timeLimit);
    }

    /** The pin stays the caller's, and is not used once this returns. */
    public void scan(PinnedTable pinned, TablePart part, Cancellation cancellation, Consumer<BatchStream> reader) {
        PlannedQuery query = part.queryOf(pinned);
        try (Run run = runs.startScan(pinned.definition().name(), cancellation);
                QueryResult rows = runner.open(query, Output.of(query), run).endingRun()) {
            reader.accept(rows);
        }
    }

    @Override
    public void close() {
        runs.close();
    }
}
