package dev.forebay.faults.clients;

import static java.util.Objects.requireNonNull;

import dev.forebay.client.TableWriter;
import dev.forebay.faults.history.Action;
import dev.forebay.faults.history.Entry;
import dev.forebay.faults.history.Outcome;
import dev.forebay.faults.history.Table;
import dev.forebay.faults.processes.HttpApi;
import dev.forebay.faults.processes.Waiting;
import dev.forebay.model.error.ForebayException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The clients that write. Each call is one round of one of them. */
final class Writes {
    private static final int ATTEMPTS = 4;
    private static final int ROWS_PER_WRITER = 60;

    private Writes() {}

    static void overHttp(Session session) {
        List<Entry> rows = session.entries().batch(session.plainTable(), session.random());
        session.recorder().attempt(new Action.Write(rows), () -> post(session.http(), rows, null));
    }

    /** Repeats a request at other nodes until it succeeds, and now and then even after that. */
    static void underIdempotencyKey(Session session) {
        List<Entry> rows = session.entries().batch(session.plainTable(), session.random());
        String key = "write-" + rows.get(0).value();
        Outcome outcome = session.recorder().attempt(new Action.Write(rows), () -> {
            ForebayException worst = null;
            for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
                try {
                    post(attempt == 0 ? session.http() : session.httpOfAnyNode(), rows, key);
                    return;
                } catch (ForebayException failure) {
                    worst = worst == null || Recorder.outcomeOf(worst) == Outcome.FAILED ? failure : worst;
                    Waiting.pause(200);
                }
            }
            throw requireNonNull(worst);
        });
        if (outcome == Outcome.SUCCEEDED && session.random().nextInt(8) == 0) {
            Waiting.pause(session.random().nextInt(2000));
            session.recorder()
                    .attempt(new Action.Other("repeat " + key), () -> post(session.httpOfAnyNode(), rows, key));
        }
    }

    static void bySql(Session session) {
        if (session.random().nextBoolean()) {
            insert(session, session.entries().batch(session.plainTable(), session.random()));
            return;
        }
        Entry row = session.entries().withNewKey(Table.REGISTERS);
        if (insert(session, List.of(row)) == Outcome.SUCCEEDED) {
            session.recorder()
                    .attempt(
                            new Action.Write(List.of(Entry.deleteOf(row.table(), row.key()))),
                            () -> session.httpOfAnyNode()
                                    .sql("DELETE FROM %s WHERE k = %d".formatted(row.table(), row.key())));
        }
    }

    /** The life of one streaming writer, which has several rows in flight whenever acknowledgements are late. */
    static void byStreaming(Session session) {
        Table table = session.plainTable();
        List<CompletableFuture<Void>> answers = new ArrayList<>();
        session.recorder().attempt(new Action.Other("stream into " + table), () -> {
            try (TableWriter writer = session.client().writer(table.toString())) {
                for (int nth = 0; nth < ROWS_PER_WRITER; nth++) {
                    Entry row = session.entries().batch(table, session.random()).get(0);
                    answers.add(session.recorder()
                            .attemptLater(new Action.Write(List.of(row)), () -> writer.upsert(row.key(), row.value())));
                    Waiting.pause(session.random().nextInt(100));
                }
            }
        });
        answers.forEach(answer -> answer.exceptionally(recorded -> null).join());
    }

    private static Outcome insert(Session session, List<Entry> rows) {
        String values = rows.stream()
                .map(row -> "(%d, %d)".formatted(row.key(), row.value()))
                .collect(Collectors.joining(", "));
        return session.recorder()
                .attempt(
                        new Action.Write(rows),
                        () -> session.http()
                                .sql("INSERT INTO %s VALUES %s"
                                        .formatted(rows.get(0).table(), values)));
    }

    private static void post(HttpApi http, List<Entry> rows, @Nullable String idempotencyKey) {
        String lines = rows.stream()
                .map(row -> "{\"k\":%d,\"v\":%d}".formatted(row.key(), row.value()))
                .collect(Collectors.joining("\n"));
        http.post(rows.get(0).table().toString(), lines, idempotencyKey);
    }
}
