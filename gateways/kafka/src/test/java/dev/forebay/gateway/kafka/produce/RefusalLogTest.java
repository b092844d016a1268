package dev.forebay.gateway.kafka.produce;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class RefusalLogTest {
    @Test
    void aFloodMakesTenLinesASecondAndAClientsTextStaysOnItsLine() {
        List<String> lines = new ArrayList<>();
        RefusalLog log = new RefusalLog(lines::add);

        for (int nth = 0; nth < 100; nth++) {
            log.note("a", "bad\nvalue", nth);
        }
        log.note("b", "later", 1_000_000_000);

        assertThat(lines)
                .hasSize(11)
                .startsWith("Refused a: bad value")
                .endsWith("Refused b: later (and 90 refusals before it)");
    }
}
