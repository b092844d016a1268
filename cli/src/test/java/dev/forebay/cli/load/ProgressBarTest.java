package dev.forebay.cli.load;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class ProgressBarTest {
    private final StringBuilder shown = new StringBuilder();

    @Test
    void showsTheShareThatIsDoneIfItIsKnown() {
        assertThat(ProgressBar.line(0.3, 12_000, 2, 58)).isEqualTo("███░░░░░░░  30%  12,000 rows, 6,000 rows/s");
        assertThat(ProgressBar.line(Double.NaN, 12_000, 2, 58)).isEqualTo("12,000 rows, 6,000 rows/s");
    }

    @Test
    void fitsANarrowTerminalAndWipesItself() {
        run(12);
        assertThat(shown.toString()).isEqualTo("\r  50%  7 ro\r\r" + " ".repeat(11) + "\r");
    }

    @Test
    void drawsNothingWithoutATerminal() {
        run(0);
        assertThat(shown).isEmpty();
    }

    private void run(int width) {
        try (ProgressBar bar = new ProgressBar(shown::append, width)) {
            bar.update(0.5, 7);
        }
    }
}
