package dev.forebay.master;

import dev.forebay.master.state.Decision;
import dev.forebay.master.state.GroupDecisions;
import dev.forebay.master.state.TableState;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.table.TableId;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongConsumer;

/** Gives tables to other groups, and serves those that the master's state has here. The state alone says where one is. */
final class TableMoves {
    private final GroupDecisions log;
    private final ServedTables served;
    private final MasterCatalog catalog;
    private final Set<TableId> leaving = ConcurrentHashMap.newKeySet();
    private final Backoff backoff = new Backoff("serve a table after its move");
    private volatile long settledThrough;
    private volatile long settledDoubts;

    TableMoves(GroupDecisions log, ServedTables served, MasterCatalog catalog) {
        this.log = log;
        this.served = served;
        this.catalog = catalog;
    }

    void move(TableId id, int to, LongConsumer handOver) {
        TableDefinition table = catalog.current(id);
        served.refuseOnStandby("move table " + table.name());
        if (!leaving.add(id)) {
            throw new ForebayException(ErrorCode.CONFLICT, "Table " + table.name() + " is moving already");
        }
        try {
            long number;
            synchronized (catalog) {
                served.workOf(table);
                served.stopWork(
                        table, new ForebayException(ErrorCode.NOT_OWNER, "Table " + table.name() + " is moving"));
                number = log.decide(new Decision.BeginMove(id, to));
            }
            handOver.accept(number);
            served.letGo(table);
            log.decide(new Decision.FinishMove(id, number));

        } finally {
            leaving.remove(id);
            settledThrough = -1;
            settleQuietly();
        }
    }

    boolean wantsToSettle() {
        return (settledThrough < log.state().reshuffled() || settledDoubts != log.doubts()) && backoff.isReady();
    }

    void settleQuietly() {
        try {
            settle();
            backoff.succeeded();
        } catch (RuntimeException e) {
            backoff.failed(e);
        }
    }

    void settle() {
        synchronized (catalog) {
            long seen = log.state().reshuffled();
            settledThrough = seen;
            settledDoubts = log.doubts();
            try {
                log.checkStateIsCertain();
                log.tables().stream()
                        .filter(table -> table.isLive()
                                && !leaving.contains(table.definition().id()))
                        .map(table -> table.definition().id())
                        .forEach(this::serve);
                catalog.expectLeftovers();
            } catch (RuntimeException e) {
                settledThrough = -1;
                throw e;
            }
        }
    }

    /** Its state is read again, since a move may have ended after the tables were listed. */
    private void serve(TableId id) {
        TableState table = log.state().table(id).orElse(null);
        if (table == null || table.placement().group() != log.group()) {
            return;
        }
        if (served.isServed(id)) {
            served.follow(table.definition());
            return;
        }
        if (table.placement().move() != null) {
            log.decide(new Decision.CancelMove(id));
        }
        served.serveAgain(table.definition());
    }
}
