package dev.forebay.faults.clients;

import dev.forebay.faults.history.Entry;
import dev.forebay.faults.processes.Waiting;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.common.KafkaException;

/** One transactional producer, which aborts now and then. After a failure it is dropped, and the next of its name fences it. */
final class KafkaTransactions implements AutoCloseable {
    private final Session session;
    private final KafkaProducer<String, String> producer;
    private boolean registered;
    private boolean sound = true;

    KafkaTransactions(Session session, String name) {
        this.session = session;
        producer = Kafka.producer(
                session, Map.of("transactional.id", name, "transaction.timeout.ms", (int) Kafka.PATIENCE.toMillis()));
    }

    boolean isSound() {
        return sound;
    }

    void write(List<Entry> rows) {
        write(rows, nothingElse -> {});
    }

    /** Returns only if it has committed. Whatever fails before the commit is asked for gives {@code ABORTED}. */
    @SuppressWarnings("FutureReturnValueIgnored") // A record that fails makes the commit fail.
    void write(List<Entry> rows, Consumer<KafkaProducer<String, String>> more) {
        sound = false;
        try {
            if (!registered) {
                producer.initTransactions();
                registered = true;
            }
            producer.beginTransaction();
            rows.forEach(row -> producer.send(Kafka.recordOf(row, session)));
            more.accept(producer);
            // So that faults, flushes and moves find transactions that are open.
            Waiting.pause(session.random().nextInt(300));
            if (session.random().nextInt(4) == 0) {
                producer.abortTransaction();
                sound = true;
                throw new ForebayException(ErrorCode.ABORTED, "The transaction was aborted on purpose");
            }
        } catch (KafkaException failure) {
            throw new ForebayException(
                    ErrorCode.ABORTED, "after " + Kafka.unknown(failure).getMessage(), failure);
        }
        Kafka.run(producer::commitTransaction);
        sound = true;
    }

    @Override
    public void close() {
        producer.close(Duration.ZERO);
    }
}
