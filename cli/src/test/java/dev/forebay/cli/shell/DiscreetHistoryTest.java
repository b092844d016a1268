package dev.forebay.cli.shell;

import static org.assertj.core.api.Assertions.assertThat;

import org.jline.reader.History;
import org.junit.jupiter.api.Test;

class DiscreetHistoryTest {
    @Test
    void aStatementThatMayHoldAPasswordIsNotKept() {
        History history = new DiscreetHistory();
        history.add("SELECT 1; alter\n source s SET ('password' = 'x')");
        history.add("SHOW SOURCES");

        assertThat(history).extracting(History.Entry::line).containsExactly("SHOW SOURCES");
    }
}
