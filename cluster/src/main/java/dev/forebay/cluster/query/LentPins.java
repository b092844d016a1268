package dev.forebay.cluster.query;

import dev.forebay.cluster.owner.Owner;
import dev.forebay.cluster.owner.Owners;
import dev.forebay.cluster.peer.Conversation;
import dev.forebay.cluster.peer.Peers;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.service.Cancellation;
import dev.forebay.sql.duckdb.Resources;
import dev.forebay.sql.query.LocalSources;
import dev.forebay.sql.query.PartScans;
import dev.forebay.sql.query.TableSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;

/** The pins that this node holds for the queries of others. They end when the borrower closes them or is lost. */
final class LentPins {
    private final Owners owners;
    private final PartScans scans;
    private final Map<UUID, Loan> loans = new ConcurrentHashMap<>();

    LentPins(Owners owners, PartScans scans) {
        this.owners = owners;
        this.scans = scans;
    }

    void answerOn(Peers peers) {
        peers.accept(PinCalls.PIN, this::lend);
        peers.accept(PinCalls.SCAN, this::scan);
        peers.answer(PinCalls.PRUNING, asked -> {
            try (Loan loan = share(asked.pin())) {
                return loan.source.pruning(asked.filters());
            }
        });
        peers.answer(
                PinCalls.SAVEPOINTS,
                asked -> new PinCalls.Savepoints(
                        new LocalSources(owners.get(asked.group()).tables()).savepoints(asked.table())));
    }

    private void lend(Conversation conversation) {
        Owner owner =
                owners.get(PinCalls.await(conversation, PinCalls.InGroup.class).group());
        List<TableSource> pinned;
        try (LocalPins pins = new LocalPins(owner)) {
            PinCalls.Wanted wanted = PinCalls.ask(conversation, new PinCalls.Ready(), PinCalls.Wanted.class);
            if (wanted instanceof PinCalls.Hold) {
                wanted = PinCalls.ask(
                        conversation, new PinCalls.Held(pins.hold(wanted.tables())), PinCalls.Wanted.class);
            }
            pinned = pins.pin(wanted);
        }
        try (Resources held = new Resources()) {
            List<PinCalls.Lent> lent = new ArrayList<>();
            for (TableSource source : pinned) {
                Loan loan = held.add(new Loan((TableSource.Local) source));
                loans.put(loan.id, loan);
                lent.add(new PinCalls.Lent(loan.id, source.position()));
            }
            conversation.send(new PinCalls.Pinned(lent));
            CountDownLatch ended = new CountDownLatch(1);
            conversation.onEnd(ended::countDown);
            ended.await();
        } catch (InterruptedException interrupted) {
            throw ForebayException.interrupted(interrupted);
        }
    }

    private void scan(Conversation conversation) {
        PinCalls.Scan asked = PinCalls.await(conversation, PinCalls.Scan.class);
        Cancellation cancellation = new Cancellation();
        conversation.onEnd(cancellation::cancel);
        try (Loan loan = share(asked.pin())) {
            scans.scan(loan.source.pinned(), asked.part(), cancellation, rows -> SentRows.send(rows, conversation));
        } catch (ForebayException failure) {
            throw Reads.repeatable(failure);
        }
    }

    private Loan share(UUID id) {
        Loan loan = loans.get(id);
        if (loan == null || loan.users.getAndUpdate(users -> users == 0 ? 0 : users + 1) == 0) {
            throw new ForebayException(ErrorCode.NOT_OWNER, "The table's owner no longer holds it for this query");
        }
        return loan;
    }

    /** Closed once by its lender and once by each that shared it, so that no scan loses its files. */
    private final class Loan implements AutoCloseable {
        private final UUID id = UUID.randomUUID();
        private final AtomicInteger users = new AtomicInteger(1);
        private final TableSource.Local source;

        Loan(TableSource.Local source) {
            this.source = source;
        }

        @Override
        public void close() {
            if (users.decrementAndGet() == 0) {
                loans.remove(id);
                source.close();
            }
        }
    }
}
