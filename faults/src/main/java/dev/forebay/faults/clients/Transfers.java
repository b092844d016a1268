package dev.forebay.faults.clients;

import dev.forebay.client.ForebayClient;
import dev.forebay.client.Transaction;
import dev.forebay.faults.history.Action;
import dev.forebay.faults.history.Entry;
import dev.forebay.faults.processes.Waiting;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import java.time.Duration;
import java.util.List;

/** The client that writes the ledger: a debit and its credit in one transaction, which any node may be asked to finish. */
final class Transfers {
    private static final Duration TIMEOUT = Duration.ofSeconds(30);

    private Transfers() {}

    static void make(Session session) {
        List<Entry> pair = session.entries().transfer();
        session.recorder().attempt(new Action.Write(pair), () -> {
            String id = prepare(session, pair);
            // So that faults, flushes and moves find transactions that are prepared.
            Waiting.pause(session.random().nextInt(300));
            ForebayClient finisher = session.anyOf(session.clients());
            if (session.random().nextInt(4) > 0) {
                finisher.commitTransaction(id);
            } else {
                abort(finisher, id);
            }
        });
    }

    private static String prepare(Session session, List<Entry> pair) {
        try (Transaction transaction = session.client().beginTransaction("ledger-" + session.node(), TIMEOUT)) {
            pair.forEach(row -> transaction.upsert(row.table().toString(), row.key(), row.value()));
            return transaction.prepare();
        } catch (ForebayException failure) {
            throw neverCommitted(failure);
        }
    }

    /** Always throws, since to the history an abort is a write that failed. */
    private static void abort(ForebayClient finisher, String id) {
        try {
            finisher.abortTransaction(id);
        } catch (ForebayException failure) {
            throw neverCommitted(failure);
        }
        throw new ForebayException(ErrorCode.ABORTED, "Transaction " + id + " was aborted on purpose");
    }

    /** Whatever became of the last call, nobody will ask for a commit. */
    static ForebayException neverCommitted(ForebayException failure) {
        return new ForebayException(ErrorCode.ABORTED, "after " + failure.code() + " " + failure.getMessage(), failure);
    }
}
