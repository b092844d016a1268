package dev.forebay.node.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.forebay.model.batch.BatchStream;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.service.Cancellation;
import dev.forebay.sql.duckdb.Runs;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class StoppingTest {
    private static final String ENDLESS = "SELECT max(hash(i)) % 2 FROM range(1000000000000000) r(i)";

    @RegisterExtension
    static final SqlNode NODE = new SqlNode(Duration.ofSeconds(3));

    @Test
    void aQueryEndsAtTheTimeLimit() {
        NODE.refusal(ENDLESS, ErrorCode.LIMIT_EXCEEDED, "time limit of 3000 ms");
    }

    @Test
    void aWriteThatIsCutOffSaysThatItChangedNothing() {
        NODE.run("CREATE TABLE slow (n BIGINT)");
        NODE.refusal("INSERT OVERWRITE slow " + ENDLESS, ErrorCode.LIMIT_EXCEEDED, "time limit", "changed nothing");
        NODE.refusal("CREATE TABLE never AS " + ENDLESS, ErrorCode.LIMIT_EXCEEDED, "changed nothing");
        assertThat(NODE.backend().catalog().tables())
                .extracting(table -> table.name().table())
                .containsExactly("slow");
    }

    @Test
    void aCancelledResultFailsRatherThanEnds() {
        Cancellation cancellation = new Cancellation();
        try (BatchStream result = NODE.backend().statements().execute("FROM range(1000000000000000)", cancellation)) {
            assertThat(result.next()).isTrue();
            cancellation.cancel();
            assertThatThrownBy(result::next).hasMessage("The statement was cancelled");
            assertThatThrownBy(result::next).hasFieldOrPropertyWithValue("code", ErrorCode.CANCELLED);
        }
    }

    @Test
    void stalledReadersGiveUpTheirPlaces() {
        List<BatchStream> stalled = new ArrayList<>();
        await().atMost(Duration.ofMinutes(2))
                .pollInterval(Duration.ofMillis(1))
                .pollInSameThread()
                .ignoreExceptions()
                .until(() -> {
                    stalled.add(NODE.open("FROM range(1000000000000000)"));
                    return stalled.size() > Runs.MAX_AT_ONCE;
                });
        assertThatThrownBy(stalled.get(0)::next).hasMessageContaining("time limit");
        stalled.forEach(BatchStream::close);
    }
}
