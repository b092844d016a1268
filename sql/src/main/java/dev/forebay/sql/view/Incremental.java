package dev.forebay.sql.view;

import static java.util.Objects.requireNonNull;

import dev.forebay.model.service.TableProgress;
import dev.forebay.model.table.Position;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.table.TableId;
import dev.forebay.sql.duckdb.Run;
import dev.forebay.sql.view.flow.Flow;
import dev.forebay.sql.view.flow.FlowState;
import dev.forebay.sql.view.flow.ViewRows;
import dev.forebay.sql.view.plan.Step;
import dev.forebay.tableserver.ViewAccess;
import dev.forebay.tableserver.store.Store;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.IntStream;

/**
 * Works a view out from its sources' changes. Its state is never trusted further than the view's bookmark: one that is
 * behind takes in the changes up to there and gives nothing, since the view has their rows. Any other is of no use.
 */
final class Incremental implements Derivation {
    private final ViewMeans means;
    private final String name;
    private final Store store;
    private final FlowState state;
    private final ViewRows rows;
    private final Flow flow;
    private final String fingerprint;
    private Run run;
    private boolean isInView;

    private Incremental(ViewMeans means, ViewAccess server, TableDefinition view, String name, Run first) {
        this.means = means;
        this.name = name;
        run = first;
        StoredPlan stored = new StoredPlan(means, view);
        Step.Relation plan = stored.plan(first);
        store = server.stores().open(folderOf(server, view, name));
        try {
            state = new FlowState(store);
            rows = new ViewRows(view, state);
            flow = new Flow(
                    plan,
                    rows,
                    state,
                    new Flow.Means(
                            means.reads(), () -> means.running().connect(run), () -> run.check(), means.allocator()));
            fingerprint = stored.fingerprintOf(flow.readings());
        } catch (RuntimeException | Error failure) {
            store.close();
            throw failure;
        }
    }

    static Incremental fresh(ViewMeans means, ViewAccess server, TableDefinition view, Run run) {
        return new Incremental(means, server, view, UUID.randomUUID().toString(), run);
    }

    /** Empty if no state here leads to the view's rows. */
    static Optional<Incremental> resumed(
            ViewMeans means, ViewAccess server, TableDefinition view, ViewBookmark bookmark, Run run) {
        if (!Files.isDirectory(folderOf(server, view, bookmark.state()))) {
            return Optional.empty();
        }
        Incremental kept = new Incremental(means, server, view, bookmark.state(), run);
        kept.isInView = true;
        try {
            List<Position> to = bookmark.positions();
            Optional<List<Position>> from = kept.state
                    .storedPositions()
                    .filter(stored -> kept.fingerprint.equals(bookmark.plan())
                            && IntStream.range(0, to.size())
                                    .allMatch(nth -> to.get(nth).hasReached(stored.get(nth))));
            if (from.isPresent()) {
                kept.flow.resume(from.get(), to);
                return Optional.of(kept);
            }
        } catch (RuntimeException | Error failure) {
            kept.close();
            throw failure;
        }
        kept.store.destroy();
        return Optional.empty();
    }

    @Override
    public List<TableDefinition> sources() {
        return flow.readings().stream().map(Flow.Reading::table).distinct().toList();
    }

    @Override
    public void fill(ViewRows.Target target, Run within) {
        run = within;
        rows.sendTo(target);
        flow.fill();
    }

    /** How many changes of the sources it lacks. */
    long behind(Map<TableId, TableProgress> progress) {
        return flow.positions().stream()
                .mapToLong(position -> Math.max(
                        0, requireNonNull(progress.get(position.table())).end().total() - position.total()))
                .sum();
    }

    /** Gives what has changed, up to at least this progress. */
    void advance(Map<TableId, TableProgress> progress, ViewRows.Target target, Run within) {
        run = within;
        rows.sendTo(target);
        List<Position> positions = flow.positions();
        for (int nth = 0; nth < positions.size(); nth++) {
            if (!positions
                    .get(nth)
                    .hasReached(requireNonNull(progress.get(positions.get(nth).table()))
                            .end())) {
                flow.advance(nth);
            }
        }
    }

    /** Whether a source has another definition than the plan was made for. Only a view's can change its key unseen. */
    boolean isOutdated(Map<TableId, TableProgress> progress) {
        return sources().stream()
                .anyMatch(source -> requireNonNull(progress.get(source.id())).schemaVersion() != source.schemaVersion()
                        || (source.isView()
                                && !means.catalog()
                                        .find(source.name())
                                        .flatMap(now -> now.options().view())
                                        .equals(source.options().view())));
    }

    @Override
    public ViewBookmark bookmark() {
        return new ViewBookmark(fingerprint, name, System.currentTimeMillis(), flow.positions());
    }

    @Override
    public void committed() {
        isInView = true;
        state.save();
    }

    @Override
    public void close() {
        if (isInView) {
            store.close();
        } else {
            store.destroy();
        }
    }

    private static Path folderOf(ViewAccess server, TableDefinition view, String name) {
        return server.stateFolder().of(view.id()).resolve(name);
    }
}
