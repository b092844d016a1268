package dev.forebay.cli.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.forebay.node.NodeSettings;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import picocli.CommandLine;

class ServerOptionsTest {
    @TempDir
    Path folder;

    private final ServerCommand command = new ServerCommand();

    @Test
    void theWarehouseIsInsideTheDataFolderUnlessGiven() throws Exception {
        assertThat(settings("--data", "/srv/node")).isEqualTo(NodeSettings.in(Path.of("/srv/node")));
    }

    @ParameterizedTest
    @ValueSource(strings = {"/srv/my lake", "file:/srv/my lake", "file:///srv/my%20lake/"})
    void aLocalWarehouseIsAPathOrAUri(String warehouse) throws Exception {
        assertThat(settings("--data=d", "--warehouse", warehouse).warehouse()).isEqualTo(Path.of("/srv/my lake"));
    }

    @ParameterizedTest
    @CsvSource({
        "--warehouse=s3a://bucket/lake, A warehouse on s3a is not supported",
        "--warehouse=file://elsewhere/lake, is not a local path",
        "--masters=a:1, --masters is not supported",
        "--roles=worker, --roles is not supported",
        "--memory=100m, at least 256m",
        "--memory=512, not a size such as 512m",
        "--port=0, not a port from 1 to 65526",
        "--query-time-limit=0s, more than 0",
        "--host=, empty"
    })
    void whatCannotWorkIsRefusedByName(String option, String message) {
        assertThatThrownBy(() -> settings("--data=d", option)).hasMessageContaining(message);
    }

    @ParameterizedTest
    @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE"})
    void theCommandLineWinsOverAFileSavedOnWindows(String encoding) throws Exception {
        String text =
                "\uFEFF# The node\r\ndata = \"/srv/a #1\"\r\n\r\nMemory: 1GB \r\nport=8000\r\nquery-time-limit = 5s";
        Path file = Files.writeString(folder.resolve("node.conf"), text, Charset.forName(encoding));

        assertThat(settings("--port=9000", "--config=" + file))
                .isEqualTo(new NodeSettings(
                        Path.of("/srv/a #1"), Path.of("/srv/a #1/warehouse"), 1L << 30, Duration.ofSeconds(5)));
        assertThat(command.port).isEqualTo(9000);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            memroy = 1g       | unknown key 'memroy'. The keys are: data, warehouse, host, port, memory, query-time-limit
            data = b          | 'data' is set twice
            port = many       | invalid value for 'port'
            port              | expected key = value
            warehouse = w # x | a comment needs a line of its own
            """)
    void aMistakeInTheFileNamesItsLine(String line, String message) throws IOException {
        Path file = Files.writeString(folder.resolve("node.conf"), "data = a\n" + line);
        assertThatThrownBy(() -> settings("--config=" + file)).hasMessageStartingWith(file + ", line 2: " + message);
    }

    @Test
    void aFileInAnotherEncodingIsNotGuessedAt() throws IOException {
        Path file = Files.writeString(folder.resolve("node.conf"), "data = é", StandardCharsets.ISO_8859_1);
        assertThatThrownBy(() -> settings("--config=" + file)).hasMessageContaining("save it as UTF-8");
    }

    private NodeSettings settings(String... arguments) throws Exception {
        new CommandLine(command).parseArgs(arguments);
        return command.settings();
    }
}
