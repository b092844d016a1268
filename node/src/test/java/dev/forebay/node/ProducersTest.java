package dev.forebay.node;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.producer.BatchOrigin;
import dev.forebay.model.producer.NamedProducer;
import dev.forebay.model.service.Producers;
import dev.forebay.model.service.TransactionId;
import dev.forebay.model.table.TableDefinition;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ProducersTest {
    private static final Duration TIMEOUT = Duration.ofMinutes(10);

    private static SimulatedNode node;

    @BeforeAll
    static void start(@TempDir Path folder) {
        node = new SimulatedNode(folder, 1, SimulatedNode.ROOMY);
    }

    @AfterAll
    static void stop() {
        node.close();
    }

    @Test
    void aRepeatGetsItsFirstOffsetFromMemoryFromTheLogAndFromACheckpoint() {
        TableDefinition topic = topic("repeated");
        assertThat(produce(topic, 1, 0, 0, "a")).isZero();
        assertThat(produce(topic, 2, 0, 0, "b", "c")).isEqualTo(1);
        assertThat(produce(topic, 1, 0, 1, "d", "e")).isEqualTo(3);

        for (int round = 0; round < 3; round++) {
            assertThat(produce(topic, 1, 0, 1, "d", "e")).isEqualTo(3);
            assertThat(produce(topic, 2, 0, 0, "b", "c")).isEqualTo(1);
            assertThat(produce(topic, 1, 0, 0, "a")).isZero();
            if (round == 1) {
                node.node().checkpoint();
            }
            if (round < 2) {
                node.crashAndRestart();
            }
        }
        assertThat(produce(topic, 1, 0, 3, "f")).isEqualTo(5);
        assertThat(records("repeated")).containsExactly("0/0 a", "0/1 b", "0/2 c", "0/3 d", "0/4 e", "0/5 f");
    }

    @Test
    void aGapAnOverlapAndAPastEpochStoreNothing() {
        TableDefinition topic = topic("strict");
        refused(() -> produce(topic, 1, 0, 2, "x"), ErrorCode.OUT_OF_SEQUENCE, "does not know this writer");
        produce(topic, 1, 0, 0, "a", "b");
        refused(() -> produce(topic, 1, 0, 3, "x"), ErrorCode.OUT_OF_SEQUENCE, "its next must be 2");
        refused(() -> produce(topic, 1, 0, 1, "b", "x"), ErrorCode.OUT_OF_SEQUENCE, "its next must be 2");
        refused(() -> produce(topic, 1, 0, Integer.MAX_VALUE, "x"), ErrorCode.OUT_OF_SEQUENCE, "its next must be 2");
        refused(() -> produce(topic, 1, 1, 2, "x"), ErrorCode.OUT_OF_SEQUENCE, "its next must be 0");
        produce(topic, 1, 1, 0, "c");
        refused(() -> produce(topic, 1, 0, 2, "x"), ErrorCode.FENCED, "has reached epoch 1");

        assertThat(records("strict")).containsExactly("0/0 a", "0/1 b", "0/2 c");
    }

    @Test
    void aRepeatFromBeforeTheLastFiveBatchesHasNoOffsetAndStillStoresNothing() {
        TableDefinition topic = topic("late");
        IntStream.range(0, 6).forEach(sequence -> produce(topic, 1, 0, sequence, "k"));

        assertThat(produce(topic, 1, 0, 1, "k")).isEqualTo(1);
        assertThat(produce(topic, 1, 0, 0, "k")).isEqualTo(Producers.NO_OFFSET);
        assertThat(records("late")).hasSize(6);
    }

    @Test
    void aTransactionGoesOnAcrossCrashesAndCommitsEachBatchOnce() {
        TableDefinition topic = topic("staged");
        NamedProducer producer = producers().register("crashing", TIMEOUT, null);
        assertThat(Records.stage(node.node(), topic, producer, 0, "a")).isEqualTo(Producers.NO_OFFSET);
        node.node().checkpoint();
        Records.stage(node.node(), topic, producer, 1, "b");
        node.crashAndRestart();
        Records.stage(node.node(), topic, producer, 0, "a");
        Records.stage(node.node(), topic, producer, 1, "b");
        Records.stage(node.node(), topic, producer, 2, "c");
        assertThat(records("staged")).isEmpty();

        NamedProducer next = producers().end(producer, true, true);
        node.crashAndRestart();

        assertThat(producers().end(producer, true, true)).isEqualTo(next);
        refused(() -> producers().end(producer, false, true), ErrorCode.ALREADY_COMMITTED, "has committed");
        assertThat(records("staged")).containsExactly("0/0 a", "0/1 b", "0/2 c");
    }

    @Test
    void aDelayedCallCannotReachTheNextTransaction() {
        TableDefinition topic = topic("renewed");
        NamedProducer first = producers().register("renewing", TIMEOUT, null);
        Records.stage(node.node(), topic, first, 0, "a");
        NamedProducer second = producers().end(first, true, true);
        Records.stage(node.node(), topic, second, 0, "x");

        refused(() -> producers().end(first, true, true), ErrorCode.FENCED, "'renewing'");
        refused(() -> Records.stage(node.node(), topic, first, 1, "y"), ErrorCode.FENCED, "'renewing'");
        producers().end(second, false, true);
        assertThat(records("renewed")).containsExactly("0/0 a");
    }

    @Test
    void aFencedProducerStoresNothingAndCannotTakeItsNameBack() {
        TableDefinition topic = topic("fenced");
        NamedProducer old = producers().register("shared", TIMEOUT, null);
        Records.stage(node.node(), topic, old, 0, "x");
        NamedProducer newer = producers().register("shared", TIMEOUT, null);

        refused(() -> Records.stage(node.node(), topic, old, 1, "y"), ErrorCode.FENCED, "A newer producer");
        refused(() -> producers().end(old, true, false), ErrorCode.FENCED, "A newer producer");
        refused(() -> producers().register("shared", TIMEOUT, old), ErrorCode.FENCED, "A newer producer");
        NamedProducer bumped = producers().register("shared", TIMEOUT, newer);
        assertThat(producers().register("shared", TIMEOUT, newer)).isEqualTo(bumped);
        Records.stage(node.node(), topic, bumped, 0, "a");
        producers().end(bumped, true, false);
        assertThat(records("fenced")).containsExactly("0/0 a");
    }

    @Test
    void theRestOfATransactionThatTimedOutIsNotCommittedAlone() {
        TableDefinition topic = topic("slow");
        NamedProducer producer = producers().register("sleepy", TIMEOUT, null);
        Records.stage(node.node(), topic, producer, 0, "x");
        TransactionId id = producers().transactionOf(producer, List.of(topic.id()));
        node.advanceClock(TIMEOUT.multipliedBy(2));
        await().atMost(TestCluster.PATIENCE)
                .until(() -> node.node()
                        .decisions()
                        .state()
                        .transactions()
                        .undecided(id)
                        .isEmpty());

        refused(() -> Records.stage(node.node(), topic, producer, 1, "y"), ErrorCode.ABORTED, "timed out");
        refused(() -> producers().end(producer, true, false), ErrorCode.ABORTED, "timed out");
        producers().end(producer, false, false);
        refused(
                () -> producers().transactionOf(producer, List.of()),
                ErrorCode.INVALID_ARGUMENT,
                "no open transaction");
        Records.stage(node.node(), topic, producer, 1, "a");
        producers().end(producer, true, false);
        assertThat(records("slow")).containsExactly("0/0 a");
    }

    private static TableDefinition topic(String name) {
        return Records.createTopic(node.node(), name, 1, Map.of());
    }

    private static long produce(TableDefinition topic, long producer, int epoch, int sequence, String... records) {
        return Records.produce(node.node(), topic, new BatchOrigin(0, producer, (short) epoch, sequence), records);
    }

    private static List<String> records(String topic) {
        return Records.of(node.node(), topic);
    }

    private static Producers producers() {
        return node.node().producers();
    }

    private static void refused(ThrowingCallable call, ErrorCode code, String message) {
        assertThatThrownBy(call)
                .isInstanceOfSatisfying(
                        ForebayException.class,
                        failure -> assertThat(failure.code()).isEqualTo(code))
                .hasMessageContaining(message);
    }
}
