package dev.forebay.faults;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FaultSuiteTest {
    private static final Path HOME = Path.of(System.getProperty("forebay.root"));

    private final ByteArrayOutputStream out = new ByteArrayOutputStream();

    /** A failure leaves its history and logs in {@code faults/target}. */
    @Test
    @Tag("slow")
    @Timeout(value = 20, unit = TimeUnit.MINUTES)
    void threeNodesSurviveOneFaultOfEachKind() throws IOException {
        String faults = Integer.toString(Fault.Kind.values().length);
        int status = run(
                "--seed",
                "1",
                "--faults",
                faults,
                "--scratch",
                HOME.resolve("faults/target").toString());

        String report = out.toString(UTF_8);
        assertThat(status).as(report).isZero();
        assertThat(Fault.Kind.values()).allSatisfy(kind -> assertThat(report).contains(" " + kind + ": "));
    }

    @Test
    void aSeedFixesTheSchedule() {
        assertThat(Fault.schedule(7, 200, 3))
                .hasSize(200)
                .isEqualTo(Fault.schedule(7, 200, 3))
                .isNotEqualTo(Fault.schedule(8, 200, 3));
    }

    @ParameterizedTest
    @CsvSource({
        "--fast, not an option",
        "--scratch, needs a value",
        "--faults many, from 0 to 2000",
        "--nodes 2, majority"
    })
    void badUsageIsExplained(String arguments, String message) throws IOException {
        assertThat(run(arguments.split(" "))).isEqualTo(2);
        assertThat(out.toString(UTF_8)).contains(message, "Usage: bin/faults");
    }

    private int run(String... arguments) throws IOException {
        PrintStream both = new PrintStream(out, true, UTF_8);
        return FaultSuite.run(HOME, List.of(arguments), both, both);
    }
}
