package dev.forebay.master;

import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.service.Catalog;
import dev.forebay.model.table.Names;
import dev.forebay.model.table.TableAlterations;
import dev.forebay.model.table.TableChange;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.table.TableName;
import dev.forebay.model.table.TableSpec;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Changes take turns, and reads take no lock. A create or a drop is logged before it touches anything and again when it
 * is done. What a crash or a failure leaves between the two is a leftover, and is removed: so an unfinished create is
 * undone, and an unfinished drop is finished.
 */
final class MasterCatalog implements Catalog {
    private static final Logger LOG = LoggerFactory.getLogger(MasterCatalog.class);
    private static final Set<String> RESERVED_DATABASES = Set.of("system", "information_schema", "pg_catalog", "temp");
    private static final List<String> VIEW_SUFFIXES =
            List.of("$changes", "$files", "$timeline", "$shards", "$watermarks");

    private final MasterLog log;
    private final MasterState state;
    private final ServedTables served;
    private final Backoff leftoverBackoff = new Backoff("remove the rest of a dropped or half-created table");
    private volatile boolean mayHaveLeftovers = true;

    /** What look-ups still give while the table's owner is being told of its next definition. */
    private volatile @Nullable TableDefinition outgoing;

    MasterCatalog(MasterLog log, ServedTables served) {
        this.log = log;
        this.state = log.state();
        this.served = served;
    }

    @Override
    public List<String> databases() {
        return state.databases();
    }

    @Override
    public synchronized void createDatabase(String name, boolean ifNotExists) {
        if (RESERVED_DATABASES.contains(Names.fold(Names.check("database", name)))) {
            throw new ForebayException(
                    ErrorCode.INVALID_DEFINITION, "Cannot create database %s: the name is reserved".formatted(name));
        }
        if (state.database(name).isEmpty()) {
            log.decide(new Decision.CreateDatabase(name));
        } else if (!ifNotExists) {
            throw new ForebayException(ErrorCode.ALREADY_EXISTS, "Database " + name + " already exists");
        }
    }

    @Override
    public synchronized void dropDatabase(String name, boolean ifExists, boolean cascade) {
        if (Names.fold(name).equals(TableName.DEFAULT_DATABASE)) {
            throw new ForebayException(ErrorCode.INVALID_ARGUMENT, "The default database cannot be dropped");
        }
        if (state.database(name).isEmpty()) {
            if (ifExists) {
                return;
            }
            throw new ForebayException(ErrorCode.NOT_FOUND, "Database " + name + " does not exist");
        }
        List<TableDefinition> tables = state.tablesOf(name);
        if (!tables.isEmpty() && !cascade) {
            throw new ForebayException(
                    ErrorCode.INVALID_ARGUMENT,
                    "Database %s still has tables, such as %s; drop them first, or add CASCADE"
                            .formatted(name, tables.get(0).name()));
        }
        drop(new Decision.DropDatabase(name), "Database " + name, tables);
    }

    @Override
    public List<TableDefinition> tables() {
        return state.liveTables().stream()
                .map(this::shown)
                .sorted(Comparator.comparing((TableDefinition table) ->
                                Names.fold(table.name().database()))
                        .thenComparing(table -> Names.fold(table.name().table())))
                .toList();
    }

    @Override
    public Optional<TableDefinition> find(TableName name) {
        return state.find(name).map(this::shown);
    }

    private TableDefinition shown(TableDefinition decided) {
        TableDefinition previous = outgoing;
        return previous != null && previous.id().equals(decided.id()) ? previous : decided;
    }

    @Override
    public synchronized TableDefinition createTable(TableSpec spec, boolean ifNotExists) {
        Optional<TableDefinition> existing = find(spec.name());
        if (existing.isPresent()) {
            if (ifNotExists) {
                return existing.get();
            }
            throw new ForebayException(
                    ErrorCode.ALREADY_EXISTS, "Table " + existing.get().name() + " already exists");
        }
        TableDefinition table = define(spec);
        served.owner();
        removeLeftovers(leftover -> leftover.name().equals(table.name()));
        log.decide(new Decision.BeginCreate(table));
        try {
            served.create(table);
            log.decide(new Decision.FinishCreate(table.id()));
            return table;
        } catch (RuntimeException | Error e) {
            removeLeftoversQuietly();
            throw ForebayException.from(e);
        }
    }

    private TableDefinition define(TableSpec spec) {
        TableName name = spec.name();
        for (String suffix : VIEW_SUFFIXES) {
            if (Names.fold(name.table()).endsWith(suffix)) {
                throw new ForebayException(
                        ErrorCode.INVALID_DEFINITION,
                        "Cannot create table %s: names that end in %s are reserved for views".formatted(name, suffix));
            }
        }
        String database = state.database(name.database())
                .orElseThrow(() -> new ForebayException(
                        ErrorCode.NOT_FOUND,
                        "Cannot create table %s: database %s does not exist".formatted(name, name.database())));
        TableName spelled = new TableName(database, name.table());
        return new TableSpec(spelled, spec.columns(), spec.primaryKey(), spec.partitionedBy(), spec.options())
                .define(state.nextTableId());
    }

    @Override
    public TableDefinition alterTable(TableName name, TableChange change) {
        TableDefinition altered = decideAlteration(name, change);
        try {
            served.workOf(altered).flush();
        } catch (ForebayException e) {
            LOG.warn(
                    "Table {} is altered, but Hudi will learn of it only from a later flush. {}", name, e.getMessage());
        }
        return altered;
    }

    private synchronized TableDefinition decideAlteration(TableName name, TableChange change) {
        TableDefinition table = table(name);
        boolean ofOptions = change instanceof TableChange.SetOptions || change instanceof TableChange.ResetOptions;
        if (table.isAdopted() && !ofOptions) {
            throw new ForebayException(
                    ErrorCode.UNSUPPORTED,
                    "Cannot change the columns of table %s: it is adopted, so they are its owner's. CALL upgrade takes it over"
                            .formatted(table.name()));
        }
        TableDefinition altered = TableAlterations.apply(table, change);
        if (!altered.equals(table)) {
            redefine(table, altered);
        }
        return altered;
    }

    /** No write can use the next definition before it is durable and the table's owner knows it. */
    private void redefine(TableDefinition table, TableDefinition next) {
        served.owner();
        outgoing = table;
        try {
            log.decide(new Decision.Redefine(next));
            served.redefine(next);
        } finally {
            outgoing = null;
        }
    }

    @Override
    public synchronized void dropTable(TableName name, boolean ifExists) {
        if (!ifExists || find(name).isPresent()) {
            TableDefinition table = table(name);
            drop(new Decision.BeginDrop(table.id()), "Table " + name, List.of(table));
        }
    }

    private void drop(Decision decision, String what, List<TableDefinition> tables) {
        served.owner();
        log.decide(decision);
        mayHaveLeftovers = true;
        try {
            removeLeftovers(tables::contains);
        } catch (RuntimeException e) {
            ForebayException cause = ForebayException.from(e);
            throw new ForebayException(
                    cause.code(),
                    "%s is dropped, but its files will be removed later. %s".formatted(what, cause.getMessage()),
                    cause);
        }
    }

    boolean wantsLeftoversRemoved() {
        return mayHaveLeftovers && leftoverBackoff.isReady();
    }

    /** One that cannot be removed holds up no other. */
    synchronized void removeLeftoversQuietly() {
        mayHaveLeftovers = false;
        for (TableState table : leftovers()) {
            try {
                remove(table);
            } catch (RuntimeException | Error e) {
                mayHaveLeftovers = true;
                leftoverBackoff.failed(e);
            }
        }
        if (!mayHaveLeftovers) {
            leftoverBackoff.succeeded();
        }
    }

    private void removeLeftovers(Predicate<TableDefinition> which) {
        leftovers().stream().filter(table -> which.test(table.definition())).forEach(this::remove);
    }

    private List<TableState> leftovers() {
        return state.allTables().stream().filter(table -> !table.isLive()).toList();
    }

    private void remove(TableState leftover) {
        log.checkStateIsCertain();
        served.remove(leftover);
        log.decide(new Decision.Forget(leftover.definition().id()));
    }
}
