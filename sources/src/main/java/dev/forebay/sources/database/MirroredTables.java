package dev.forebay.sources.database;

import dev.forebay.master.sources.Source;
import dev.forebay.master.sources.SourceTable;
import dev.forebay.master.sources.SourceTable.Phase;
import dev.forebay.master.state.TableState;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.table.TableName;
import dev.forebay.sources.run.Delivery;
import dev.forebay.sources.run.Mirrors;
import dev.forebay.sources.run.Secrets;
import dev.forebay.sources.run.SourceRun;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * Decides what each table of a database source needs. Its states are committed with the delivery.
 *
 * <pre>
 * new, paused -- it can be fitted -> copying -- copied -> live
 * live -- it has changed by more than new, empty columns; resync -> copying
 * any -- it cannot be fitted, or a row does not fit -> paused
 * </pre>
 */
public final class MirroredTables {
    private final SourceRun run;
    private final TableChoice choice;
    private final Delivery delivery;
    private final Mirrors mirrors;
    private final Map<String, Mirrored> byName = new TreeMap<>();

    /** In the order in which they began to wait. It can hold others too. */
    private final Set<Mirrored> copying = new LinkedHashSet<>();

    public MirroredTables(SourceRun run, TableChoice choice, Delivery delivery) {
        this.run = run;
        this.choice = choice;
        this.delivery = delivery;
        mirrors = new Mirrors(run.means().catalog(), run.options().source());
        run.source().progress().tables().forEach((name, state) -> byName.put(name, new Mirrored(name, state)));
        copying.addAll(byName.values());
    }

    public Optional<Mirrored> find(String name) {
        return Optional.ofNullable(byName.get(name));
    }

    public List<Mirrored> in(Phase phase) {
        return byName.values().stream().filter(table -> table.is(phase)).toList();
    }

    public Optional<Mirrored> firstCopying() {
        copying.removeIf(table -> !table.is(Phase.COPYING));
        return copying.stream().findFirst();
    }

    /** @param copiesNew false if new tables are to have only their later changes */
    public void refresh(List<TableShape> shapes, boolean copiesNew) {
        choice.checkCount(shapes);
        Set<String> present = shapes.stream().map(TableShape::name).collect(Collectors.toSet());
        List.copyOf(byName.values()).stream()
                .filter(table -> !present.contains(table.name()))
                .forEach(this::miss);
        Source source = run.source();
        for (TableShape shape : shapes) {
            boolean isNew = !byName.containsKey(shape.name());
            Mirrored table = byName.computeIfAbsent(
                    shape.name(),
                    name -> new Mirrored(
                            name, new SourceTable(choice.mirrorOf(shape).toString(), Phase.GONE, "", "", 0, 0)));
            try {
                refresh(table, shape, source, isNew && !copiesNew);
            } catch (ForebayException failure) {
                if (!isItsOwn(failure)) {
                    throw failure;
                }
                block(table, failure.getMessage());
            }
        }
    }

    /** Whether the table itself is the cause, so that the others can go on. */
    public static boolean isItsOwn(ForebayException failure) {
        return failure.code().kind() == ErrorCode.Kind.USER
                && !List.of(
                                ErrorCode.CANCELLED,
                                ErrorCode.FENCED,
                                ErrorCode.ABORTED,
                                ErrorCode.FORBIDDEN,
                                ErrorCode.OUT_OF_SEQUENCE)
                        .contains(failure.code());
    }

    public void copyAgain(Mirrored table, String why) {
        leave(table);
        set(table, Phase.COPYING, why, table.plan().stamp().spell(), run.now());
    }

    public void copied(Mirrored table) {
        set(
                table,
                Phase.LIVE,
                table.plan().shape().caveat(),
                table.state().shape(),
                table.state().asOf());
    }

    /** For one of its rows. It stays paused until it or the source's options change, or it is to be copied again. */
    public void pause(Mirrored table, String why) {
        leave(table);
        set(table, Phase.PAUSED, why, table.state().shape(), run.now());
    }

    private void refresh(Mirrored table, TableShape shape, Source source, boolean skipsCopy) {
        SourceTable state = table.state();
        boolean resyncs = source.requests().resyncOf(table.name()) > state.asOf() && !table.is(Phase.GONE);
        if (!shape.logging().obstacle().isEmpty()) {
            block(table, shape.logging().obstacle());
            return;
        }
        Optional<Stamp> stored = Stamp.parse(state.shape());
        TablePlan plan = table.planned()
                .filter(known -> !resyncs && isLive(known.mirror()) && isUnchanged(known, shape))
                .orElseGet(() -> plan(table, shape, stored.map(Stamp::columns).orElse(List.of()), resyncs));
        if (table.planned()
                .filter(old -> !old.mirror().id().equals(plan.mirror().id()))
                .isPresent()) {
            leave(table);
        }
        table.use(plan);
        Stamp stamp = plan.stampOf(shape);
        Stamp.Change change = stored.map(old -> old.changeTo(stamp, shape)).orElse(Stamp.Change.OTHER);
        boolean goesOn = table.is(Phase.LIVE)
                ? change != Stamp.Change.OTHER
                : change == Stamp.Change.NONE && (table.is(Phase.COPYING) || state.asOf() >= source.version());
        if (skipsCopy) {
            set(table, Phase.LIVE, shape.caveat(), stamp.spell(), run.now());
        } else if (resyncs || !goesOn) {
            leave(table);
            set(table, Phase.COPYING, "", stamp.spell(), run.now());
        } else if (!stored.equals(Optional.of(stamp))) {
            store(
                    table,
                    new SourceTable(
                            state.mirror(),
                            state.phase(),
                            state.note(),
                            stamp.spell(),
                            state.asOf(),
                            state.sinceMicros()));
        }
    }

    private TablePlan plan(Mirrored table, TableShape shape, List<String> known, boolean resyncs) {
        TableName name = choice.mirrorOf(shape);
        TableName former = TableName.parse(table.state().mirror());
        byName.values().stream()
                .filter(other -> !other.equals(table)
                        && !other.state().shape().isEmpty()
                        && name.equals(TableName.parse(other.state().mirror())))
                .findFirst()
                .ifPresent(other -> {
                    throw new ForebayException(
                            ErrorCode.ALREADY_EXISTS,
                            "%s is the mirror of %s already; %s"
                                    .formatted(
                                            name,
                                            other.name(),
                                            other.name().equalsIgnoreCase(table.name())
                                                    ? "rename one of them there, since case does not count here"
                                                    : "set 'table." + table.name() + ".name'"));
                });
        TablePlan plan = new TablePlan(shape, choice, known, run.means(), spec -> {
            run.check();
            if (resyncs) {
                mirrors.dropIfUnfit(spec);
            }
            return mirrors.fit(spec);
        });
        if (!former.equals(name) && !table.state().shape().isEmpty()) {
            mirrors.release(former::equals);
        }
        return plan;
    }

    /** A mirror stays, since a table that is dropped by mistake should not take its copy along. */
    private void miss(Mirrored table) {
        TableName mirror = TableName.parse(table.state().mirror());
        if (choice.takes(table.name())
                && run.means().decisions().state().find(mirror).isPresent()) {
            block(
                    table,
                    "The database no longer has it. Drop the mirror, or keep it by naming the table in 'skip-tables'");
            return;
        }
        leave(table);
        byName.remove(table.name());
        set(table, Phase.GONE, "", "", 0);
        if (byName.values().stream()
                .noneMatch(other -> mirror.equals(TableName.parse(other.state().mirror())))) {
            mirrors.release(mirror::equals);
        }
    }

    /** With no stamp, it is tried again at each refresh. */
    private void block(Mirrored table, String why) {
        SourceTable state = table.state();
        boolean isKnown = table.is(Phase.PAUSED)
                && state.shape().isEmpty()
                && state.note().equals(new Secrets(run.options().given()).hide(why))
                && run.source().requests().resyncOf(table.name()) <= state.asOf();
        leave(table);
        table.use(null);
        if (!isKnown) {
            set(table, Phase.PAUSED, why, "", run.now());
        }
    }

    /** Its mirror stays as it was at the last commit, and so holds no part of a transaction. */
    private void leave(Mirrored table) {
        table.outdateCopy();
        table.planned().ifPresent(plan -> delivery.withdraw(plan.mirror().id()));
    }

    private void set(Mirrored table, Phase phase, String note, String stamp, long asOf) {
        TableName mirror = table.planned()
                .map(plan -> plan.mirror().name())
                .orElse(TableName.parse(table.state().mirror()));
        store(table, run.stateOf(mirror, phase, note, stamp, asOf));
    }

    private void store(Mirrored table, SourceTable state) {
        table.set(state);
        copying.add(table);
        delivery.set(table.name(), state);
    }

    private boolean isLive(TableDefinition mirror) {
        return run.means()
                .decisions()
                .state()
                .table(mirror.id())
                .filter(TableState::isLive)
                .isPresent();
    }

    private static boolean isUnchanged(TablePlan plan, TableShape shape) {
        Stamp then = plan.stamp();
        Stamp now = plan.stampOf(shape);
        return then.identity().equals(now.identity())
                && then.columns().equals(now.columns())
                && plan.shape().logging().hasOldRows() == shape.logging().hasOldRows();
    }
}
