package dev.forebay.sql.view;

import dev.forebay.model.batch.BatchStream;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.service.Cancellation;
import dev.forebay.model.service.Catalog;
import dev.forebay.model.service.TableServices;
import dev.forebay.model.table.TableAlterations;
import dev.forebay.model.table.TableChange;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.table.TableId;
import dev.forebay.model.table.TableName;
import dev.forebay.model.table.TableSpec;
import dev.forebay.model.table.ViewOptions;
import dev.forebay.sql.duckdb.Literals;
import dev.forebay.sql.duckdb.Run;
import dev.forebay.sql.query.TableSources;
import dev.forebay.sql.syntax.Statement;
import dev.forebay.tableserver.ViewAccess;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.slf4j.LoggerFactory;

/** Runs the statements about materialized views, each at the view's owner, and keeps the views up. */
public final class Views implements AutoCloseable {
    private static final Duration WHILE_HELD = Duration.ofMillis(50);

    private final ViewMeans means;
    private final Catalog catalog;
    private final TableSources sources;
    private final TableServices services;
    private final Upkeeps upkeeps;

    public Views(ViewMeans means, TableSources sources, TableServices services) {
        this.means = means;
        this.sources = sources;
        this.services = services;
        catalog = means.catalog();
        upkeeps = new Upkeeps(means);
    }

    /** Call it once the node is wired. */
    public void start() {
        upkeeps.start();
    }

    public void create(Statement.CreateView create, Run run) {
        Optional<TableDefinition> old = catalog.find(create.name());
        if (old.isPresent() && create.ifNotExists()) {
            return;
        }
        TableSpec spec = new ViewDesign(means, create, run).spec();
        run.liftTimeLimit();
        if (old.isPresent() && create.orReplace()) {
            replace(old.get(), new TableChange.ReplaceView(spec), run);
            return;
        }
        try {
            catalog.createFilledTable(spec, view -> build(view, view, () -> {}, run));
        } catch (ForebayException failure) {
            if (!create.ifNotExists() || failure.code() != ErrorCode.ALREADY_EXISTS) {
                throw failure;
            }
        }
    }

    public void drop(Statement.DropView drop) {
        catalog.find(drop.name()).ifPresent(table -> view(drop.name()));
        catalog.dropTable(drop.name(), drop.ifExists());
    }

    public void refresh(TableName name, Run run) {
        TableDefinition view = view(name);
        run.liftTimeLimit();
        awaitRound(view, true, run);
    }

    /** Waits until a table has taken in all outside commits, or a view all that its sources have, and theirs. */
    public void sync(TableDefinition table, Run run) {
        if (table.isView()) {
            serverOf(table);
            run.leavePlace();
            List<TableId> ids = sourceIds(table);
            catalog.tables().stream()
                    .filter(source -> ids.contains(source.id()))
                    .forEach(source ->
                            execute("CALL sync(" + Literals.text(source.name().toSql()) + ")"));
        }
        services.sync(table);
        if (table.isView()) {
            awaitRound(table, false, run);
        }
    }

    /**
     * The views over a table hold its values in their state, and cannot follow changes that have lost theirs. So they are
     * built again before, which leaves a crash no older state to replay from, and after.
     */
    public void purge(TableDefinition table, Run run) {
        List<TableName> concerned = catalog.tables().stream()
                .filter(view -> view.isView()
                        && (view.id().equals(table.id()) || sourceIds(view).contains(table.id())))
                .map(TableDefinition::name)
                .toList();
        run.leavePlace();
        Runnable refresh = () -> concerned.forEach(view -> unlessPaused("REFRESH MATERIALIZED VIEW " + view.toSql()));
        refresh.run();
        try {
            services.purge(table);
        } finally {
            refresh.run();
        }
    }

    @Override
    public void close() {
        upkeeps.close();
    }

    private void replace(TableDefinition old, TableChange.ReplaceView change, Run run) {
        TableDefinition next = TableAlterations.apply(old, change);
        build(
                old,
                next,
                () -> {
                    if (!catalog.table(old.name()).equals(old)) {
                        throw new ForebayException(
                                ErrorCode.CONFLICT, "View " + old.name() + " was altered meanwhile; try again");
                    }
                    catalog.alterTable(old.name(), change);
                },
                run);
    }

    private void build(TableDefinition present, TableDefinition next, Runnable redefine, Run run) {
        ViewAccess server = serverOf(present);
        upkeeps.building(server, present, () -> {
            try (Rebuild rebuild = new Rebuild(means, server, next, run)) {
                rebuild.fill();
                upkeeps.hold(server, present);
                rebuild.publish(present, redefine);
            }
        });
    }

    private void awaitRound(TableDefinition view, boolean afresh, Run run) {
        run.leavePlace();
        while (!upkeeps.of(serverOf(view), view)
                .map(upkeep -> upkeep.awaitRound(afresh, run))
                .orElse(false)) {
            run.pause(WHILE_HELD);
        }
    }

    private ViewAccess serverOf(TableDefinition view) {
        ViewAccess server = sources.serverOf(view).views();
        server.checkWritable(view);
        return server;
    }

    private TableDefinition view(TableName name) {
        TableDefinition table = catalog.table(name);
        if (!table.isView()) {
            throw new ForebayException(ErrorCode.INVALID_ARGUMENT, name + " is a table, not a materialized view");
        }
        return table;
    }

    private static List<TableId> sourceIds(TableDefinition view) {
        return view.options().view().orElseThrow().sources().stream()
                .map(ViewOptions.Source::table)
                .toList();
    }

    private void unlessPaused(String statement) {
        try {
            execute(statement);
        } catch (ForebayException failure) {
            if (failure.code().kind() != ErrorCode.Kind.USER) {
                throw failure;
            }
            LoggerFactory.getLogger(Views.class).debug("The view is built again when it goes on", failure);
        }
    }

    private void execute(String statement) {
        try (BatchStream none = means.links().statements().get().execute(statement, new Cancellation())) {
            none.next();
        }
    }
}
