package dev.forebay.e2e.commands;

import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.e2e.harness.Launcher;
import dev.forebay.e2e.harness.Outcome;
import dev.forebay.e2e.harness.RunningCommand;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
class DemoCommandTest {
    @TempDir
    Path folder;

    @Test
    void runsWithNoSetUpAndLeavesAHudiTableWhereItSays() {
        ProcessBuilder command = Launcher.command(List.of("demo"));
        command.environment().put("TMPDIR", folder.toString());

        Outcome demo = Outcome.of(command, "").succeeded();

        assertThat(demo.err()).isEmpty();
        assertThat(demo.out()).contains("rows/s", "p99", "they give the same orders");
        Path table = Path.of(after(demo.out(), "is in\n"));
        assertThat(table).startsWith(folder).isDirectoryContaining("glob:**.parquet");
        assertThat(table.resolve(".hoodie/hoodie.properties")).content().contains("MERGE_ON_READ");
    }

    @Test
    void keepsServingLiveChangesUntilItIsStopped() {
        try (RunningCommand demo =
                new RunningCommand(Launcher.command(List.of("demo", "--keep", "--data", folder.toString())))) {
            demo.awaitUntil(() -> demo.out().contains("get orders"));
            String url = after(demo.out(), "FOREBAY_URL=");

            ProcessBuilder tail =
                    Launcher.command(List.of("tail", "--url", url, "orders", "--from=latest", "--follow"));
            assertThat(Outcome.of(Launcher.pipedInto("head -n 1", tail), "")
                            .succeeded()
                            .out())
                    .contains("\"_op\"");
            assertThat(demo.terminate().succeeded().err()).isEmpty();
        }
    }

    private static String after(String output, String words) {
        assertThat(output).contains(words);
        return output.substring(output.indexOf(words) + words.length())
                .lines()
                .findFirst()
                .orElseThrow()
                .strip();
    }
}
