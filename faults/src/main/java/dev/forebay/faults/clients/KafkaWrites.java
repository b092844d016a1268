package dev.forebay.faults.clients;

import dev.forebay.faults.history.Action;
import dev.forebay.faults.history.Change;
import dev.forebay.faults.history.Entry;
import dev.forebay.faults.history.Table;
import dev.forebay.faults.processes.Waiting;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.RecordMetadata;

/** The clients that write through the Kafka port. Each call is the life of one producer, which its first failure ends. */
final class KafkaWrites {
    private static final int RECORDS_PER_PRODUCER = 60;
    private static final int TRANSFERS_PER_PRODUCER = 10;

    private KafkaWrites() {}

    /** It has several batches in flight whenever acknowledgements are late, and repeats them by itself. */
    static void idempotently(Session session) {
        List<CompletableFuture<Void>> answers = new ArrayList<>();
        try (KafkaProducer<String, String> producer = Kafka.producer(session, Map.of())) {
            Entry doomed = session.entries().withNewKey(Table.REGISTERS);
            answers.add(send(session, producer, doomed));
            while (answers.size() < RECORDS_PER_PRODUCER
                    && answers.stream().noneMatch(CompletableFuture::isCompletedExceptionally)) {
                Entry row = session.entries()
                        .batch(session.plainTable(), session.random())
                        .get(0);
                answers.add(send(session, producer, row));
                Waiting.pause(session.random().nextInt(150));
            }
            if (answers.get(0).isDone() && !answers.get(0).isCompletedExceptionally()) {
                answers.add(send(session, producer, Entry.deleteOf(doomed.table(), doomed.key())));
            }
        }
        answers.forEach(answer -> answer.exceptionally(recorded -> null).join());
    }

    static void transfer(Session session) {
        try (KafkaTransactions producer = new KafkaTransactions(session, "kafka-ledger-" + session.node())) {
            for (int nth = 0; nth < TRANSFERS_PER_PRODUCER && producer.isSound(); nth++) {
                List<Entry> pair = session.entries().transfer();
                session.recorder().attempt(new Action.Write(pair), () -> producer.write(pair));
                Waiting.pause(session.random().nextInt(600));
            }
        }
    }

    private static CompletableFuture<Void> send(Session session, KafkaProducer<String, String> producer, Entry row) {
        return session.recorder().attemptLater(new Action.Write(List.of(row)), () -> {
            CompletableFuture<Void> answer = new CompletableFuture<>();
            var unused = Kafka.ask(() -> producer.send(Kafka.recordOf(row, session), (stored, failure) -> {
                if (failure == null) {
                    recordOffset(session, row, stored);
                    answer.complete(null);
                } else {
                    answer.completeExceptionally(Kafka.unknown(failure));
                }
            }));
            return answer;
        });
    }

    /** An offset in an acknowledgement must be as true as one that was read. */
    private static void recordOffset(Session session, Entry row, RecordMetadata stored) {
        if (stored.hasOffset()) {
            Action claim = new Action.Follow(
                    row.table(),
                    Collections.nCopies(Table.SHARDS, stored.offset()),
                    List.of(new Change(row, stored.partition(), stored.offset())));
            session.recorder().read("offset of " + row, () -> claim);
        }
    }
}
