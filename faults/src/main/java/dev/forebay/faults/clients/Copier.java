package dev.forebay.faults.clients;

import dev.forebay.client.ConsumerSettings;
import dev.forebay.client.GroupConsumer;
import dev.forebay.client.Row;
import dev.forebay.client.Transaction;
import dev.forebay.faults.history.Action;
import dev.forebay.faults.history.Entry;
import dev.forebay.faults.history.Outcome;
import dev.forebay.faults.history.Table;
import dev.forebay.faults.processes.Waiting;
import dev.forebay.model.error.ForebayException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;

/**
 * One member of the group that copies each event exactly once, with its offsets in the transaction of its rows. It is a
 * Kafka client and a Java client in turn. Each life ends with the first transaction that does not commit.
 */
final class Copier {
    static final String GROUP = "copiers";

    private static final Duration LIFE = Duration.ofSeconds(8);
    private static final Duration POLL = Duration.ofMillis(500);

    /** Short enough that a paused node's members are replaced while they still run. */
    private static final Duration SESSION = Duration.ofSeconds(3);

    private int lives;

    void live(Session session) {
        long endNanos = System.nanoTime() + LIFE.toNanos();
        if ((session.node().index() + lives++) % 2 == 0) {
            session.recorder()
                    .attempt(new Action.Other("be a Kafka member"), () -> Kafka.run(() -> asKafka(session, endNanos)));
        } else {
            session.recorder().attempt(new Action.Other("be a Java member"), () -> asJava(session, endNanos));
        }
    }

    private static void asKafka(Session session, long endNanos) {
        Map<String, ?> settings = Map.of(
                "group.id", GROUP,
                "auto.offset.reset", "earliest",
                "session.timeout.ms", (int) SESSION.toMillis(),
                "heartbeat.interval.ms", (int) POLL.toMillis(),
                "max.poll.interval.ms", (int) Kafka.PATIENCE.toMillis());
        try (KafkaConsumer<String, String> consumer = Kafka.consumer(session, settings);
                KafkaTransactions producer = new KafkaTransactions(session, "kafka-copier-" + session.node())) {
            consumer.subscribe(List.of(Table.EVENTS.toString()));
            Outcome outcome = Outcome.SUCCEEDED;
            while (outcome == Outcome.SUCCEEDED && System.nanoTime() - endNanos < 0) {
                ConsumerRecords<String, String> events = consumer.poll(POLL);
                List<Entry> copies = new ArrayList<>();
                events.forEach(event -> copies.add(session.entries()
                        .copyOf(Kafka.changeIn(Table.EVENTS, event).entry().key())));
                if (!copies.isEmpty()) {
                    outcome = session.recorder()
                            .attempt(
                                    new Action.Write(copies),
                                    () -> producer.write(
                                            copies,
                                            open -> open.sendOffsetsToTransaction(
                                                    events.nextOffsets(), consumer.groupMetadata())));
                }
            }
        }
    }

    private static void asJava(Session session, long endNanos) {
        ConsumerSettings settings = ConsumerSettings.of(GROUP, Table.EVENTS.toString())
                .withSessionTimeout(SESSION)
                .withMaxPollInterval(Kafka.PATIENCE);
        try (GroupConsumer consumer = session.client().consume(settings)) {
            Outcome outcome = Outcome.SUCCEEDED;
            while (outcome == Outcome.SUCCEEDED && System.nanoTime() - endNanos < 0) {
                if (consumer.poll(POLL) == GroupConsumer.Poll.BATCH) {
                    List<Entry> copies = Row.listOf(consumer.batch()).stream()
                            .map(event -> session.entries().copyOf(Subscriber.number(event, "k")))
                            .toList();
                    outcome = session.recorder()
                            .attempt(new Action.Write(copies), () -> store(session, consumer, copies));
                }
            }
        }
    }

    /** A prepared transaction holds up the group for days, so it is always brought to an end. */
    private static void store(Session session, GroupConsumer consumer, List<Entry> copies) {
        try (Transaction step = begin(session)) {
            try {
                copies.forEach(copy -> step.upsert(copy.table().toString(), copy.key(), copy.value()));
                consumer.commitIn(step);
                step.prepare();
            } catch (ForebayException failure) {
                insist("an abort", step::abort);
                throw Transfers.neverCommitted(failure);
            }
            Waiting.pause(session.random().nextInt(300));
            insist("a commit", step::commit);
        }
    }

    private static Transaction begin(Session session) {
        try {
            return session.client().beginTransaction("copier-" + session.node(), Kafka.PATIENCE);
        } catch (ForebayException failure) {
            throw Transfers.neverCommitted(failure);
        }
    }

    private static void insist(String what, Runnable call) {
        Waiting.forAnswer(what, () -> {
            call.run();
            return true;
        });
    }
}
