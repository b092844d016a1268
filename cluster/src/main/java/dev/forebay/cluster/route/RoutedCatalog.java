package dev.forebay.cluster.route;

import static java.util.Objects.requireNonNull;

import dev.forebay.cluster.peer.PeerCall;
import dev.forebay.cluster.route.CatalogChange.Result;
import dev.forebay.master.state.MasterState;
import dev.forebay.master.state.TableState;
import dev.forebay.master.topology.Group;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.service.Catalog;
import dev.forebay.model.table.Names;
import dev.forebay.model.table.TableAlterations;
import dev.forebay.model.table.TableChange;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.table.TableId;
import dev.forebay.model.table.TableName;
import dev.forebay.model.table.TableSpec;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.IntPredicate;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.function.ToDoubleFunction;
import java.util.function.ToIntFunction;

/**
 * Looks tables up in this node's copy of the master's state, and has owners change them. After a lost answer the state
 * tells whether the change was made, so that a repeat does not report a success as a failure.
 */
final class RoutedCatalog implements Catalog {
    private final DecidedRoutes routes;
    private final OwnerCall<CatalogChange, Result> changes;
    private final ToDoubleFunction<Group> load;
    private final Supplier<MasterState> lookUps;

    RoutedCatalog(Forwarding forwarding, ToDoubleFunction<Group> load) {
        this.load = load;
        routes = forwarding.routes();
        lookUps = routes::sync;
        changes = new OwnerCall<>(
                forwarding, new PeerCall<>("catalog-change", CatalogChange.class, Result.class), (owner, change) -> {
                    forwarding.routes().sync();
                    return change.makeIn(owner.catalog());
                });
    }

    private RoutedCatalog(RoutedCatalog synced) {
        routes = synced.routes;
        changes = synced.changes;
        load = synced.load;
        lookUps = routes::state;
    }

    Catalog withoutSyncs() {
        return new RoutedCatalog(this);
    }

    @Override
    public List<String> databases() {
        return lookUps.get().databases();
    }

    @Override
    public List<TableDefinition> tables() {
        return lookUps.get().liveTables();
    }

    @Override
    public Optional<TableDefinition> find(TableName name) {
        return lookUps.get().find(name);
    }

    @Override
    public void createDatabase(String name, boolean ifNotExists) {
        boolean existed = routes.sync().database(name).isPresent();
        make(
                new CatalogChange.CreateDatabase(name, ifNotExists),
                anyGroup(),
                lost -> doneIf(!existed && routes.sync().database(name).isPresent()));
    }

    /** Each table is dropped by its owner first, so a failure can leave the database with some of its tables. */
    @Override
    public void dropDatabase(String name, boolean ifExists, boolean cascade) {
        boolean existed = routes.sync().database(name).isPresent();
        if (cascade && !Names.fold(name).equals(TableName.DEFAULT_DATABASE)) {
            routes.state().tablesOf(name).forEach(table -> drop(table, true));
        }
        make(
                new CatalogChange.DropDatabase(name, ifExists),
                anyGroup(),
                lost -> doneIf(existed && routes.sync().database(name).isEmpty()));
    }

    @Override
    public TableDefinition createTable(TableSpec spec, boolean ifNotExists) {
        return create(
                spec.name(),
                new CatalogChange.CreateTable(spec, ifNotExists),
                made -> made.columns().equals(spec.define(made.id()).columns()));
    }

    @Override
    public TableDefinition adopt(TableName name, String uri) {
        return create(name, new CatalogChange.Adopt(name, uri), TableDefinition::isAdopted);
    }

    /** Runs here, and once. {@code NOT_OWNER} says that it made nothing, and that the statement should go elsewhere. */
    @Override
    public TableDefinition createFilledTable(TableSpec spec, Consumer<TableDefinition> fill) {
        MasterState state = routes.sync();
        IntPredicate isHere = group -> routes.localOwnerOf(group).isPresent();
        int group = state.holderOf(spec.name())
                .map(holder -> holder.placement().group())
                .filter(isHere::test)
                .orElseGet(() -> new GroupChoice(spec.name(), load).among(state, isHere));
        return routes.asked(group).catalog().createFilledTable(spec, fill);
    }

    @Override
    public void dropTable(TableName name, boolean ifExists) {
        if (ifExists) {
            routes.sync().find(name).ifPresent(table -> drop(table, true));
        } else {
            drop(latest(name), false);
        }
    }

    @Override
    public TableDefinition alterTable(TableName name, TableChange change) {
        TableDefinition before = latest(name);
        Result result = make(
                new CatalogChange.AlterTable(name, before.id(), change),
                routes.groupOf(before.id()),
                lost -> alteredAlready(before, change, lost));
        return requireNonNull(result.table());
    }

    @Override
    public TableDefinition upgrade(TableName name) {
        TableId id = latest(name).id();
        return requireNonNull(make(new CatalogChange.Upgrade(name, id), routes.groupOf(id), lost -> Optional.empty())
                .table());
    }

    @Override
    public String detach(TableName name) {
        TableId id = latest(name).id();
        Result result = make(new CatalogChange.Detach(name, id), routes.groupOf(id), lost -> {
            if (live(id).isEmpty()) {
                throw new ForebayException(
                        ErrorCode.OUTCOME_UNKNOWN,
                        "Table %s is gone from Forebay, but its owner was lost before it told of the table's location"
                                .formatted(name));
            }
            return Optional.empty();
        });
        return requireNonNull(result.location());
    }

    private TableDefinition create(TableName name, CatalogChange change, Predicate<TableDefinition> isAsAsked) {
        long firstNewId = routes.sync().nextTableId().value();
        Result result = make(
                change,
                new GroupChoice(name, load),
                lost -> routes.sync()
                        .find(name)
                        .filter(made -> lost && made.id().value() >= firstNewId && isAsAsked.test(made))
                        .map(Result::of));
        return requireNonNull(result.table());
    }

    private void drop(TableDefinition table, boolean ifExists) {
        try {
            make(
                    new CatalogChange.DropTable(table.name(), table.id()),
                    routes.groupOf(table.id()),
                    lost -> doneIf(live(table.id()).isEmpty()));
        } catch (ForebayException failure) {
            if (!ifExists || failure.code() != ErrorCode.NOT_FOUND) {
                throw failure;
            }
        }
    }

    private Optional<Result> alteredAlready(TableDefinition before, TableChange change, boolean answerWasLost) {
        TableDefinition now = live(before.id()).orElse(before);
        // Fields can be added again with no harm.
        if (now.equals(before) || change instanceof TableChange.AddFields) {
            return Optional.empty();
        }
        if (leadsTo(before, change, now)) {
            return Optional.of(Result.of(now));
        }
        if (answerWasLost) {
            throw new ForebayException(
                    ErrorCode.OUTCOME_UNKNOWN,
                    "The owner of table %s was lost while others altered it too; see whether it has this change"
                            .formatted(before.name()));
        }
        return Optional.empty();
    }

    private static boolean leadsTo(TableDefinition before, TableChange change, TableDefinition after) {
        try {
            return TableAlterations.apply(before, change).equals(after);
        } catch (ForebayException refused) {
            return false;
        }
    }

    private Result make(CatalogChange change, ToIntFunction<MasterState> group, Repetition.Evidence<Result> evidence) {
        return new Repetition<>(evidence).run(routes, group, changes.here(change), changes.there(change));
    }

    /** Any owner can change a database. They are tried in turn, since one may be away. */
    private static ToIntFunction<MasterState> anyGroup() {
        AtomicInteger turn = new AtomicInteger();
        return state -> {
            List<Integer> groups = List.copyOf(state.cluster().groups().keySet());
            return groups.isEmpty() ? Group.FIRST : groups.get(turn.getAndIncrement() % groups.size());
        };
    }

    private TableDefinition latest(TableName name) {
        routes.sync();
        return withoutSyncs().table(name);
    }

    private Optional<TableDefinition> live(TableId id) {
        return routes.sync().table(id).filter(TableState::isLive).map(TableState::definition);
    }

    private static Optional<Result> doneIf(boolean done) {
        return done ? Optional.of(Result.NONE) : Optional.empty();
    }
}
