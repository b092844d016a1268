package dev.forebay.tableserver.shard;

import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.model.producer.BatchOrigin;
import dev.forebay.model.service.Producers;
import dev.forebay.model.table.TableId;
import dev.forebay.tableserver.entry.WriteIdentity;
import org.junit.jupiter.api.Test;

class ProducerMemoryTest {
    private static final TableId TABLE = new TableId(1);

    private final ProducerMemory memory = new ProducerMemory();

    @Test
    void sequenceNumbersGoOnWithZeroAfterTheGreatest() {
        memory.remember(TABLE, batch(1, 0, Integer.MAX_VALUE), 0, 1, 0);
        WriteIdentity.Produced across = batch(1, Integer.MAX_VALUE, 3);
        assertThat(memory.judge(TABLE, across)).isEmpty();
        memory.remember(TABLE, across, 77, 2, 0);

        assertThat(memory.judge(TABLE, across)).contains(Receipt.at(77));
        assertThat(memory.judge(TABLE, batch(1, 2, 1))).isEmpty();
        assertThat(memory.judge(TABLE, batch(1, 3, 1)).orElseThrow().refusal()).hasMessageContaining("must be 2");
    }

    @Test
    void aHandoverReplacesWhatIsNotNewer() {
        ProducerMemory stale = new ProducerMemory();
        stale.remember(TABLE, batch(1, 0, 1), 5, 1, 0);
        memory.remember(TABLE, batch(1, 0, 1), Producers.NO_OFFSET, 1, 0);
        memory.addAll(stale, 0);
        assertThat(memory.judge(TABLE, batch(1, 0, 1))).contains(Receipt.at(5));

        memory.remember(TABLE, batch(1, 1, 1), 6, 2, 0);
        memory.addAll(stale, 0);
        assertThat(memory.judge(TABLE, batch(1, 1, 1))).contains(Receipt.at(6));
    }

    @Test
    void pastItsLimitTheLongestIdleIsForgotten() {
        for (int producer = 0; producer <= ProducerMemory.MAX_SEQUENCES; producer++) {
            memory.remember(TABLE, batch(producer, 0, 1), producer, producer, 0);
        }

        assertThat(memory.judge(TABLE, batch(0, 1, 1)).orElseThrow().refusal()).hasMessageContaining("does not know");
        assertThat(memory.judge(TABLE, batch(1, 1, 1))).isEmpty();
    }

    @Test
    void aStandbyForgetsTheProducersThatItsPrimaryNoLongerNames() {
        ProducerMemory primary = new ProducerMemory();
        primary.remember(TABLE, batch(1, 0, 1), 0, 1, 0);
        memory.addAll(primary, 0);

        memory.addAll(new ProducerMemory(), RetryMemory.WRITER_LIFETIME_MICROS + 1);

        assertThat(memory.encodedBytes()).isEqualTo(new ProducerMemory().encodedBytes());
    }

    private static WriteIdentity.Produced batch(long producer, int sequence, int rows) {
        return new WriteIdentity.Produced(new BatchOrigin(0, producer, (short) 0, sequence), rows);
    }
}
