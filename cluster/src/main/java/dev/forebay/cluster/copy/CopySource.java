package dev.forebay.cluster.copy;

import dev.forebay.cluster.owner.Owner;
import dev.forebay.master.state.Decision;
import dev.forebay.master.state.Decisions;
import dev.forebay.master.state.Fence;
import dev.forebay.master.state.MasterState;
import dev.forebay.master.state.TableState;
import dev.forebay.master.topology.Group;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.Position;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.table.TableId;
import dev.forebay.tableserver.server.TableCopies;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Gives copies of a cluster's tables through any of its nodes. */
final class CopySource {
    private static final Logger LOG = LoggerFactory.getLogger(CopySource.class);

    private final Decisions decisions;
    private final String warehouse;
    private final GroupCalls.Call<Messages.Wanted, Messages.Surveyed> survey;
    private final GroupCalls.Call<Messages.Wanted, Messages.Ends> finalEnds;
    private final GroupCalls.Call<Messages.OfGroup, Boolean> hold;
    private final GroupCalls.Call<Messages.Lease, Boolean> pause;
    private final GroupCalls.Call<Messages.Cut, Messages.Part> cut;
    private final GroupCalls.Call<Messages.Piece, byte[]> read;
    private final GroupCalls.Call<Messages.Lease, Boolean> renew;
    private final GroupCalls.Call<Messages.Lease, Boolean> close;

    CopySource(Decisions decisions, GroupCalls calls, OpenCopies open, String warehouse) {
        this.decisions = decisions;
        this.warehouse = warehouse;
        survey = calls.define(
                "survey",
                Messages.Wanted.class,
                Messages.Surveyed.class,
                (owner, wanted) -> unlessDropped(() -> surveyHere(owner, wanted)));
        finalEnds = calls.define("final-ends", Messages.Wanted.class, Messages.Ends.class, (owner, wanted) -> {
            // From here on this owner knows of the fence.
            long decided = decisions.sync().decided();
            wanted.tables().forEach(table -> definitionIn(owner, table));
            return new Messages.Ends(owner.tables().copies().finalEnds(wanted.tables(), decided));
        });
        hold = calls.define("hold", Messages.OfGroup.class, Boolean.class, (owner, wanted) -> {
            wanted.tables().forEach(table -> definitionIn(owner, table));
            return unlessDropped(() -> open.hold(owner, wanted));
        });
        pause = calls.define("pause", Messages.Lease.class, Boolean.class, (owner, lease) -> open.pauseCommits(lease));
        cut = calls.define(
                "cut", Messages.Cut.class, Messages.Part.class, (owner, asked) -> unlessDropped(() -> open.cut(asked)));
        read = calls.define(
                "read", Messages.Piece.class, byte[].class, (owner, piece) -> unlessDropped(() -> open.read(piece)));
        renew = calls.define("renew", Messages.Lease.class, Boolean.class, (owner, lease) -> open.renew(lease));
        close = calls.define("close", Messages.Lease.class, Boolean.class, (owner, lease) -> open.close(lease));
    }

    Messages.Survey survey() {
        MasterState state = primaryState();
        List<TableId> tables =
                state.liveTables().stream().map(TableDefinition::id).toList();
        List<Messages.Seen> seen = new ArrayList<>();
        byGroup(state, tables)
                .forEach((group, own) ->
                        seen.addAll(survey.ask(group, new Messages.Wanted(own)).tables()));
        return new Messages.Survey(
                warehouse, state.databases(), state.nextTableId().value(), seen);
    }

    /** Stops the writes to tables that a standby takes over, and gives the end of each that has copies. */
    Messages.Fenced fence(Fence fence) {
        primaryState();
        decisions.decide(new Decision.RaiseFence(fence));
        MasterState state = decisions.sync();
        List<TableId> tables = state.liveTables().stream()
                .filter(table -> !table.isAdopted() && fence.includes(table.name()))
                .map(TableDefinition::id)
                .toList();
        List<Position> ends = new ArrayList<>();
        byGroup(state, tables)
                .forEach((group, own) -> ends.addAll(
                        finalEnds.ask(group, new Messages.Wanted(own)).tables()));
        return new Messages.Fenced(ends.stream()
                .map(end -> new Messages.End(end, offsetsVersion(end.table())))
                .toList());
    }

    boolean unfence() {
        decisions.decide(new Decision.LiftFence());
        return true;
    }

    /** Every group stops applying transactions before any is cut, so all are cut at one of the master's decisions, and the consumer groups' offsets are those of that decision. */
    Messages.Opened open(Messages.Wanted wanted) {
        List<Messages.Lease> leases = new ArrayList<>();
        try {
            byGroup(primaryState(), wanted.tables()).forEach((group, own) -> {
                Messages.Lease lease = new Messages.Lease(group, UUID.randomUUID());
                leases.add(lease);
                hold.ask(group, new Messages.OfGroup(lease, own));
            });
            boolean pauses = leases.size() > 1 || areConsumed(wanted.tables());
            if (pauses) {
                leases.forEach(lease -> pause.ask(lease.group(), lease));
            }
            Consumed consumed = Consumed.in(decisions.sync());
            long decided = consumed.decided();
            List<CompletableFuture<Messages.Part>> parts = leases.stream()
                    .map(lease -> CompletableFuture.supplyAsync(
                            () -> cut.ask(lease.group(), new Messages.Cut(lease, decided)),
                            task -> new Thread(task, "forebay-copy").start()))
                    .toList();
            List<Messages.Part> whole = parts.stream()
                    .map(CompletableFuture::join)
                    .map(consumed::addTo)
                    .toList();
            if (!pauses && areConsumed(wanted.tables())) {
                throw new ForebayException(
                        ErrorCode.CONFLICT, "A consumer group began on a table while it was being copied; try again");
            }
            return new Messages.Opened(whole);
        } catch (RuntimeException failure) {
            close(new Messages.Leases(leases));
            throw ForebayException.from(failure);
        }
    }

    byte[] read(Messages.Piece piece) {
        return read.ask(groupOf(piece.lease()), piece);
    }

    boolean renew(Messages.Leases leases) {
        return leases.leases().stream().allMatch(lease -> renew.ask(groupOf(lease), lease));
    }

    boolean close(Messages.Leases leases) {
        for (Messages.Lease lease : leases.leases()) {
            try {
                close.ask(groupOf(lease), lease);
            } catch (ForebayException failure) {
                LOG.debug("A copy of group {} is left to expire", lease.group(), failure);
            }
        }
        return true;
    }

    private boolean areConsumed(List<TableId> tables) {
        decisions.sync();
        return tables.stream().anyMatch(table -> offsetsVersion(table) > 0);
    }

    private long offsetsVersion(TableId table) {
        return decisions.state().readConsumers(consumers -> consumers.offsetsVersion(table));
    }

    private int groupOf(Messages.Lease lease) {
        if (lease.group() != Group.FIRST
                && decisions.state().cluster().group(lease.group()).isEmpty()) {
            throw new ForebayException(
                    ErrorCode.CONFLICT, "The copy is no longer open: there is no group " + lease.group());
        }
        return lease.group();
    }

    private Messages.Surveyed surveyHere(Owner owner, Messages.Wanted wanted) {
        return new Messages.Surveyed(wanted.tables().stream()
                .map(id -> {
                    TableDefinition table = definitionIn(owner, id);
                    TableCopies.Progress progress = owner.tables().copies().progress(id);
                    return new Messages.Seen(
                            table.name(),
                            table.isAdopted(),
                            progress.end(),
                            progress.version() + "/" + offsetsVersion(id));
                })
                .toList());
    }

    private TableDefinition definitionIn(Owner owner, TableId id) {
        Predicate<TableState> isHere =
                table -> table.isLive() && table.placement().group() == owner.group();
        return decisions
                .state()
                .table(id)
                .filter(isHere)
                .or(() -> decisions.sync().table(id).filter(isHere))
                .orElseThrow(() -> gone(id))
                .definition();
    }

    private MasterState primaryState() {
        MasterState state = decisions.sync();
        if (state.standby().isPresent()) {
            throw new ForebayException(
                    ErrorCode.UNSUPPORTED, "This is a standby, which gives no copies. Ask its primary");
        }
        return state;
    }

    private static Map<Integer, List<TableId>> byGroup(MasterState state, List<TableId> tables) {
        return tables.stream()
                .distinct()
                .collect(Collectors.groupingBy(id ->
                        state.table(id).orElseThrow(() -> gone(id)).placement().group()));
    }

    /** Whoever asked has seen the table, so its drop is a reason to look again, and not a mistaken name. */
    private static <T> T unlessDropped(Supplier<T> step) {
        try {
            return step.get();
        } catch (ForebayException failure) {
            throw failure.code() == ErrorCode.NOT_FOUND
                    ? new ForebayException(ErrorCode.CONFLICT, failure.getMessage() + " meanwhile; try again", failure)
                    : failure;
        }
    }

    private static ForebayException gone(TableId id) {
        return new ForebayException(
                ErrorCode.CONFLICT, "Table number " + id + " was moved or dropped meanwhile; try again");
    }
}
