package dev.forebay.master.transactions;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.forebay.master.state.Decision;
import dev.forebay.master.state.MasterJson;
import dev.forebay.master.state.MasterState;
import dev.forebay.model.service.TransactionId;
import java.io.IOException;
import java.util.List;
import java.util.UUID;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class TransactionsTest {
    private static final UUID WRITER = UUID.randomUUID();

    private final MasterState state = new MasterState();

    @Test
    void aBusyWriterPushesOutOnlyItsOwnOutcomes() {
        TransactionId quiet = committed("quiet");
        TransactionId first = committed("busy");
        TransactionId second = committed("busy");
        IntStream.range(1, Outcomes.MOST_FOR_A_NAME).forEach(unused -> committed("busy"));

        assertThat(state.transactions().endingOf(first)).isEmpty();
        assertThat(state.transactions().endingOf(second)).contains(Ending.COMMITTED);
        assertThat(state.transactions().endingOf(quiet)).contains(Ending.COMMITTED);
    }

    @Test
    void noMoreThanTheLimitAreUnfinished() {
        IntStream.range(0, Transactions.MAX_UNFINISHED).forEach(unused -> begin("many"));

        assertThat(apply(new TransactionChange.Begin("many", WRITER, true, 0, 0, 1)))
                .isEqualTo(MasterState.Outcome.CONFLICT);
        assertThat(apply(new TransactionChange.Begin("many", UUID.randomUUID(), false, 0, 0, 1)))
                .isEqualTo(MasterState.Outcome.MADE);
    }

    @Test
    void aCheckpointKeepsEveryPhaseAndTheOrderOfWriters() throws IOException {
        committed("z");
        begin("m");
        apply(new TransactionChange.Prepare(begin("a"), List.of(), 0));
        ObjectMapper json = MasterJson.newMapper();

        MasterState copy = new MasterState();
        copy.restore(json.readValue(json.writeValueAsBytes(state.image()), MasterState.Image.class));

        assertThat(copy.transactions().image()).isEqualTo(state.transactions().image());
        assertThat(copy.transactions().image().writers().keySet()).containsExactly("z", "m", "a");
    }

    private TransactionId committed(String name) {
        TransactionId id = begin(name);
        apply(new TransactionChange.Prepare(id, List.of(), 0));
        apply(new TransactionChange.Commit(id, 0));
        return id;
    }

    private TransactionId begin(String name) {
        assertThat(apply(new TransactionChange.Begin(name, WRITER, true, Long.MIN_VALUE, 0, 1)))
                .isEqualTo(MasterState.Outcome.MADE);
        return new TransactionId(state.decided(), Long.MIN_VALUE);
    }

    private MasterState.Outcome apply(TransactionChange change) {
        return state.apply(new Decision.OfTransactions(change));
    }
}
