package dev.forebay.e2e.commands;

import static java.nio.file.StandardCopyOption.COPY_ATTRIBUTES;
import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.e2e.harness.Launcher;
import dev.forebay.e2e.harness.Outcome;
import dev.forebay.e2e.harness.RunningCommand;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Tries copies of the scripts on a project of one class, which builds in moments. */
@Tag("slow")
class LauncherTest {
    private static final String MAIN = """
            package dev.forebay.cli;

            public class Main {
                public static void main(String[] arguments) throws Exception {
                    System.out.println("%s " + String.join("|", arguments) + " " + System.getProperty("extra"));
                    System.out.println(java.lang.management.ManagementFactory.getRuntimeMXBean().getInputArguments());
                    System.out.println(System.getProperty("java.class.path").split(":")[0]);
                    System.in.read();
                }
            }
            """;

    @TempDir
    Path folder;

    private Path home;

    @BeforeEach
    void makeACheckout() throws IOException {
        home = folder.resolve("a checkout");
        Files.createDirectories(home.resolve("bin"));
        for (String script : List.of("bin/forebay", "bin/launcher.sh")) {
            Files.copy(Launcher.ROOT.resolve(script), home.resolve(script), COPY_ATTRIBUTES);
        }
        Files.createSymbolicLink(folder.resolve("link"), Path.of("a checkout/bin/forebay"));
        Files.createDirectories(home.resolve("cli/src/main/java/dev/forebay/cli"));
        rewrite("pom.xml", "<modules>.*</modules>", "<modules><module>cli</module></modules>");
        rewrite("cli/pom.xml", "<dependencies>.*</dependencies>", "");
        writeMain("first");
    }

    @Test
    void buildsOnceForEachChangeAndSparesTheJarsOfARunningProcess() throws IOException {
        try (RunningCommand one = new RunningCommand(launch("one"));
                RunningCommand two = new RunningCommand(launch("two words", ""))) {
            one.awaitUntil(() -> one.out().contains(".jar"));
            assertThat(two.finish("").succeeded().out()).startsWith("first two words| null\n");
            assertThat(one.err() + two.err()).containsOnlyOnce("building");
            assertThat(Outcome.of(launch(), "").succeeded().err()).isEmpty();

            writeMain("second");
            Outcome changed = Outcome.of(launch(), "").succeeded();
            assertThat(changed.out()).startsWith("second");
            assertThat(jarOf(one.out())).exists().isNotEqualTo(jarOf(changed.out()));

            writeMain("\"");
            Outcome broken = Outcome.of(launch(), "");
            assertThat(broken.exitCode()).isEqualTo(1);
            assertThat(broken.out()).isEmpty();
            assertThat(broken.err()).contains("Main.java", "the build failed");
        }
    }

    @Test
    void aReleaseJustRunsWithAHeapThatFitsTheBudget() throws IOException {
        Path jar = jarOf(Outcome.of(launch(), "").succeeded().out());
        Files.copy(jar, Files.createDirectory(home.resolve("lib")).resolve("forebay.jar"));
        writeMain("never built");
        Files.writeString(folder.resolve("node.conf"), "\uFEFFmemory = 8g\r\n");

        ProcessBuilder small = launch("server", "--config", "node.conf", "--memory=512m");
        small.environment().put("FOREBAY_JAVA_OPTS", "-Dextra=given -XX:+UseParallelGC");
        assertThat(Outcome.of(small, "").succeeded().out()).startsWith("first").contains("given", "-Xmx256m");
        assertThat(Outcome.of(launch("server", "--config", "node.conf"), "").out())
                .contains("-Xmx2176m");
    }

    @Test
    void saysWhatToInstall() {
        ProcessBuilder command = launch();
        command.environment().put("JAVA_HOME", folder.toString());
        assertThat(Outcome.of(command, "").refusal()).contains("JDK 17", "openjdk-17-jdk-headless");
    }

    private ProcessBuilder launch(String... arguments) {
        ProcessBuilder command = new ProcessBuilder("./link").directory(folder.toFile());
        command.command().addAll(List.of(arguments));
        return command;
    }

    private void writeMain(String word) throws IOException {
        Files.writeString(home.resolve("cli/src/main/java/dev/forebay/cli/Main.java"), MAIN.replace("%s", word));
    }

    private void rewrite(String pom, String pattern, String replacement) throws IOException {
        String text = Files.readString(Launcher.ROOT.resolve(pom));
        Files.writeString(home.resolve(pom), text.replaceFirst("(?s)" + pattern, replacement));
    }

    private static Path jarOf(String output) {
        return Path.of(output.lines().toList().get(2));
    }
}
