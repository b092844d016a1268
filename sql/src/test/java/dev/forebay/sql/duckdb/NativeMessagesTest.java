package dev.forebay.sql.duckdb;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.charset.StandardCharsets;
import org.junit.jupiter.api.Test;

class NativeMessagesTest {
    private static final String GARBLED =
            new String("😀".getBytes(StandardCharsets.UTF_8), StandardCharsets.ISO_8859_1);

    @Test
    void aLostEndIsMarkedUnlessItWasQuotedSql() {
        assertThat(NativeMessages.mend("No '" + GARBLED + "' here\n\nLINE 1: SEL"))
                .isEqualTo("No '😀' here");
        assertThat(NativeMessages.mend("No '" + GARBLED + "' h")).isEqualTo("No '😀' h…");
        assertThat(NativeMessages.mend("No '" + GARBLED + GARBLED.substring(0, 2)))
                .isEqualTo("No '😀…");
    }

    @Test
    void lettersOfLatin1AreLeftAlone() {
        assertThat(NativeMessages.mend("Garðabær: ¿qué pasó")).isEqualTo("Garðabær: ¿qué pasó");
    }
}
