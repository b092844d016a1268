package dev.forebay.sql.view;

import dev.forebay.model.table.Position;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.table.ViewOptions;
import dev.forebay.model.table.Watermark;
import dev.forebay.sql.duckdb.Run;
import dev.forebay.tableserver.ViewAccess;

/** Works all of a view's rows out afresh, while it serves its old ones, and then changes it in one write. */
final class Rebuild implements AutoCloseable {
    private final ViewMeans means;
    private final ViewAccess server;
    private final TableDefinition next;
    private final Run run;
    private final Derivation derivation;
    private final WholeResult result;
    private Watermark watermark = Watermark.NONE;

    /** @param next the view as it is to be */
    Rebuild(ViewMeans means, ViewAccess server, TableDefinition next, Run run) {
        this.means = means;
        this.server = server;
        this.next = next;
        this.run = run;
        result = new WholeResult(server, run::check);
        try {
            derivation = next.options().view().flatMap(ViewOptions::refresh).isPresent()
                    ? new Recomputed(means, server, next, run)
                    : Incremental.fresh(means, server, next, run);
        } catch (RuntimeException | Error failure) {
            result.close();
            throw failure;
        }
    }

    Rebuild fill() {
        watermark = derivation.watermarkOf(derivation.progressOfSources(means));
        derivation.fill(result, run);
        return this;
    }

    /**
     * Call it while nothing else writes to the view.
     *
     * @param redefine gives the view its next definition, once nothing but the commit is left to do
     */
    void publish(TableDefinition present, Runnable redefine) {
        if (derivation instanceof Incremental incremental) {
            // The old rows may be later than the snapshot, and a view must not go back in time.
            incremental.advance(derivation.progressOfSources(means), result, run);
        }
        try (ViewAccess.Write write = server.begin(next)) {
            Position read = result.writeDifference(present, next, write);
            run.check();
            redefine.run();
            write.commit(read, derivation.bookmark().spell(), watermark);
        }
        derivation.committed();
    }

    @Override
    public void close() {
        try (result) {
            derivation.close();
        }
    }
}
