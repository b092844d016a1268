package dev.forebay.node.sources;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.StringJoiner;
import java.util.stream.Stream;

/** A real PostgreSQL or MySQL server on loopback, which a test can kill and start again. */
public final class TestDatabase implements AutoCloseable {
    public static final String PASSWORD = "s3cr3t-w0rd";

    private static final Path PROGRAMS = Path.of(System.getProperty("forebay.root"), "bin");

    private final String connector;
    private final Path folder;
    private final int port;
    private Process process;

    private TestDatabase(String connector) throws IOException {
        this.connector = connector;
        folder = Files.createTempDirectory("forebay-" + connector);
        try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            port = free.getLocalPort();
        }
    }

    public static TestDatabase postgres(String... settings) throws IOException {
        return new TestDatabase("postgres").start(settings);
    }

    public static TestDatabase mysql() throws IOException {
        return new TestDatabase("mysql").start();
    }

    public TestDatabase start(String... settings) throws IOException {
        List<String> command = new ArrayList<>(List.of(
                PROGRAMS.resolve(isPostgres() ? "postgres" : "mysqld").toString(),
                folder.resolve("server").toString(),
                "" + port));
        command.addAll(List.of(settings));
        Path log = folder.resolve("log");
        process = new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(ProcessBuilder.Redirect.appendTo(log.toFile()))
                .start();
        await().atMost(Duration.ofMinutes(3))
                .failFast(() ->
                        assertThat(process.isAlive()).as(Files.readString(log)).isTrue())
                .ignoreExceptions()
                .until(() -> !rows(isPostgres() ? "postgres" : "", "SELECT 1").isEmpty());
        return this;
    }

    /** With SIGKILL, and all its processes. */
    public void kill() {
        List<ProcessHandle> children = process.descendants().toList();
        process.destroyForcibly().onExit().join();
        children.forEach(ProcessHandle::destroyForcibly);
    }

    public int port() {
        return port;
    }

    public String url(String database) {
        return "jdbc:%s://127.0.0.1:%d/%s".formatted(isPostgres() ? "postgresql" : "mysql", port, database);
    }

    /** The options by which a source reaches a database. */
    public String options(String database) {
        return "'connector' = '%s', %s".formatted(connector, login(database));
    }

    public String login(String database) {
        return "'url' = '%s', 'user' = 'tester', 'password' = '%s'".formatted(url(database), PASSWORD);
    }

    public void create(String database, String script) {
        run(isPostgres() ? "postgres" : "", "CREATE DATABASE " + database);
        run(database, script);
    }

    /** PostgreSQL runs a script as one transaction. */
    public void run(String database, String script) {
        try (Connection connection = connect(database);
                Statement statement = connection.createStatement()) {
            for (boolean isResult = statement.execute(script); isResult || statement.getUpdateCount() >= 0; ) {
                isResult = statement.getMoreResults();
            }
        } catch (SQLException failure) {
            throw new IllegalStateException(failure);
        }
    }

    /** Each row as its values with bars between them. */
    public List<String> rows(String database, String query) {
        try (Connection connection = connect(database);
                Statement statement = connection.createStatement();
                ResultSet result = statement.executeQuery(query)) {
            List<String> rows = new ArrayList<>();
            while (result.next()) {
                StringJoiner row = new StringJoiner("|");
                for (int i = 1; i <= result.getMetaData().getColumnCount(); i++) {
                    row.add(Objects.requireNonNullElse(result.getString(i), "NULL"));
                }
                rows.add(row.toString());
            }
            return rows;
        } catch (SQLException failure) {
            throw new IllegalStateException(failure);
        }
    }

    public Connection connect(String database) throws SQLException {
        return DriverManager.getConnection(
                url(database) + (isPostgres() ? "" : "?allowMultiQueries=true"), "tester", PASSWORD);
    }

    @Override
    public void close() throws IOException {
        // PostgreSQL leaves shared memory behind unless it ends in good order.
        if (isPostgres() && process.isAlive()) {
            new ProcessBuilder("kill", "-QUIT", "" + process.pid()).start();
            process.onExit().join();
        }
        kill();
        try (Stream<Path> files = Files.walk(folder)) {
            for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
                Files.deleteIfExists(file);
            }
        }
    }

    private boolean isPostgres() {
        return connector.equals("postgres");
    }
}
