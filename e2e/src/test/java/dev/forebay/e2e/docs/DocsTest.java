package dev.forebay.e2e.docs;

import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.e2e.docs.Page.Block;
import dev.forebay.e2e.docs.Page.Command;
import dev.forebay.e2e.harness.HttpApi;
import dev.forebay.e2e.harness.Launcher;
import dev.forebay.e2e.harness.Outcome;
import dev.forebay.e2e.harness.ServerProcess;
import dev.forebay.model.service.NodeAddress;
import dev.forebay.sql.Scripts;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Holds the examples of the README and of docs/ to the product. docs/development.md gives the rules. */
class DocsTest {
    private static final String USUAL_URL = "http://127.0.0.1:7400";
    private static final String USUAL_BROKER = "127.0.0.1:7402";
    private static final String USUAL_REDIS = "redis://127.0.0.1:7403";
    private static final Pattern NEVER_RUN = Pattern.compile("bin/(test|bench|forebay server)\\b|--keep\\b");
    private static final Pattern LINK = Pattern.compile("]\\((?!https?:|#)([^)#\\s]+)[^)]*\\)");

    static List<String> pages() throws IOException {
        try (Stream<Path> docs = Files.list(Launcher.ROOT.resolve("docs"))) {
            return Stream.concat(
                            Stream.of("README.md"),
                            docs.map(page -> "docs/" + page.getFileName()).sorted())
                    .filter(page -> page.endsWith(".md"))
                    .toList();
        }
    }

    @Tag("slow")
    @ParameterizedTest
    @MethodSource("pages")
    void statementsAndCommandsWorkInOrderOnAFreshServer(String name, @TempDir Path folder) throws IOException {
        List<Block> examples = Page.read(Launcher.ROOT.resolve(name)).blocksIn("sql", "console");
        if (examples.isEmpty()) {
            return;
        }
        try (ServerProcess server = new ServerProcess(folder).start()) {
            for (Block block : examples) {
                if (block.language().equals("sql")) {
                    Scripts.split(block.text()).forEach(statement -> execute(statement, server));
                } else {
                    block.commands().forEach(command -> run(command, server, folder));
                }
            }
        }
    }

    @ParameterizedTest
    @MethodSource("pages")
    void javaExamplesAreExcerptsOfTests(String name) throws IOException {
        for (Block block : Page.read(Launcher.ROOT.resolve(name)).blocksIn("java")) {
            String excerpt = withoutWhitespace(block.text());
            try (Stream<Path> files = Files.walk(Launcher.ROOT)) {
                boolean found = files.filter(file -> file.toString().matches(".*/src/test/java/.*\\.java"))
                        .anyMatch(file -> withoutWhitespace(text(file)).contains(excerpt));
                assertThat(found).as("a test holds:%n%s", block.text()).isTrue();
            }
        }
    }

    @ParameterizedTest
    @MethodSource("pages")
    void linksLeadToFiles(String name) {
        Path page = Launcher.ROOT.resolve(name);
        LINK.matcher(text(page))
                .results()
                .forEach(link -> assertThat(page.resolveSibling(link.group(1))).exists());
    }

    private static void execute(String statement, ServerProcess server) {
        try {
            server.http().sql(statement);
        } catch (HttpApi.Refused refusal) {
            throw new AssertionError(statement + "\nwas refused: " + refusal.getMessage(), refusal);
        }
    }

    private static void run(Command command, ServerProcess server, Path folder) {
        assertThat(command.text()).as("belongs in a text block").doesNotContainPattern(NEVER_RUN);
        String broker = "127.0.0.1:" + NodeAddress.parse(server.url()).kafkaPort();
        String text = command.text()
                .replace(USUAL_URL, server.url())
                .replace(USUAL_BROKER, broker)
                .replace(
                        USUAL_REDIS,
                        "redis://127.0.0.1:" + (URI.create(server.url()).getPort() + 3));
        assertThat(text).as("must spell the server as " + USUAL_URL).doesNotContainPattern(":740\\d\\b");
        ProcessBuilder shell = new ProcessBuilder("bash", "-c", text).directory(Launcher.ROOT.toFile());
        shell.environment().put("FOREBAY_URL", server.url());
        shell.environment().put("TMPDIR", folder.toString());
        Outcome outcome = Outcome.of(shell.redirectErrorStream(true), "");
        // A refusal may be what the example shows, but then it has to show it.
        if (command.output().isEmpty()) {
            outcome.succeeded();
        }
        for (String line : command.output()) {
            assertThat(outcome.out().replace(server.url(), USUAL_URL)).as(text).contains(line);
        }
    }

    private static String text(Path file) {
        try {
            return Files.readString(file);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static String withoutWhitespace(String code) {
        return code.replaceAll("\\s+", "");
    }
}
