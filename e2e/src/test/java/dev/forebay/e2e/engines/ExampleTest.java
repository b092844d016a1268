package dev.forebay.e2e.engines;

import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.e2e.harness.Launcher;
import dev.forebay.e2e.harness.Outcome;
import dev.forebay.e2e.harness.ServerProcess;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Runs {@code examples/run}, and works out by itself what it must print. */
@Tag("slow")
class ExampleTest {
    private static final int FEBRUARY = 3100;
    private static final int MARCH = 5900;
    private static final int APRIL = 9000;

    @Test
    @Timeout(value = 10, unit = TimeUnit.MINUTES)
    void theLayersFollowNewOrdersAndACorrectionAndTheJoinResumes() throws IOException {
        // Maven has built the connectors, and other tests' engines may be running from them.
        ProcessBuilder command = Launcher.command(List.of("--no-build", "--port", "" + ServerProcess.freePorts()));
        command.command().set(0, Launcher.ROOT.resolve("examples/run").toString());

        String out = Outcome.of(command, "").succeeded().out();

        assertThat(out.lines())
                .containsSubsequence(
                        "Spark read " + MARCH + " new events",
                        "Spark read " + (APRIL - MARCH) + " new events",
                        dashboardRow("Oslo", 0, 3),
                        dashboardRow("Lima", 4, 5),
                        dashboardRow("Pune", 6, 6));
        assertThat(Files.readString(Launcher.ROOT.resolve("examples/README.md")))
                .contains(out);
    }

    private static String dashboardRow(String city, int firstCustomer, int lastCustomer) {
        long[] centsByMonth = new long[3];
        int orders = 0;
        for (int id = 0; id < APRIL; id++) {
            if (id % 7 >= firstCustomer && id % 7 <= lastCustomer && id % 100 != 0) {
                int month = id < FEBRUARY ? 0 : id < MARCH ? 1 : 2;
                centsByMonth[month] += id % 100 * 50 - (month == 1 && city.equals("Lima") ? 25 : 0);
                orders++;
            }
        }
        int best = IntStream.range(0, 3)
                .boxed()
                .max(Comparator.comparing(month -> centsByMonth[month]))
                .orElseThrow();
        return "%s|%d|%s|2025-0%d|%d"
                .formatted(
                        city,
                        orders,
                        BigDecimal.valueOf(Arrays.stream(centsByMonth).sum(), 2),
                        best + 1,
                        orders);
    }
}
