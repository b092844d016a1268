package dev.forebay.sources.database;

import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.sources.run.SourceOptions;
import dev.forebay.sources.run.SourceRun;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.slf4j.LoggerFactory;

/** One connection to another database, whose errors are ours. */
public final class Jdbc implements AutoCloseable {
    /** Of SQLSTATE: connections, deadlocks, resources, locks, shutdowns and system errors. */
    private static final Pattern PASSING = Pattern.compile("08.*|40.*|53.*|55.*|57.*|58.*|HY000|HYT.*|70100|S1.*");

    private final Connection connection;

    private Runnable onClose = () -> {};

    /** Reads a result's present row. */
    public interface RowReader {
        void read(ResultSet row) throws SQLException;
    }

    /** Uses the connection itself. */
    public interface Step<T> {
        T on(Connection connection) throws SQLException;
    }

    private Jdbc(Connection connection) {
        this.connection = connection;
    }

    /** @param fix tells what to do about a refusal, or gives the empty text */
    public static Jdbc connect(
            SourceOptions options, Map<String, String> settings, Function<SQLException, String> fix) {
        Properties properties = new Properties();
        properties.putAll(settings);
        Stream.of("user", "password").forEach(key -> options.find(key).ifPresent(value -> properties.put(key, value)));
        String url = options.find("url").orElseThrow();
        try {
            DriverManager.getDriver(url);
        } catch (SQLException missing) {
            throw new ForebayException(
                    ErrorCode.UNSUPPORTED,
                    "No JDBC driver takes the URL %s. Put its jar in the folder that FOREBAY_DRIVERS names, on every node, and restart"
                            .formatted(url),
                    missing);
        }
        try {
            return new Jdbc(DriverManager.getConnection(url, properties));
        } catch (SQLException refused) {
            String advice = fix.apply(refused);
            boolean isAway = advice.isEmpty() && isPassing(refused);
            throw new ForebayException(
                    isAway ? ErrorCode.UNAVAILABLE : ErrorCode.FORBIDDEN,
                    "Cannot connect to %s: %s. %s"
                            .formatted(
                                    url,
                                    firstLineOf(refused),
                                    isAway ? "Check the host and the port in 'url', and that the server is up" : advice)
                            .strip(),
                    refused);
        }
    }

    /** It is broken off if the run ends. */
    public Jdbc within(SourceRun run) {
        onClose = run.closeIfEnded(this::abort);
        return this;
    }

    public <T> T use(Step<T> step) {
        try {
            return step.on(connection);
        } catch (SQLException failure) {
            throw new ForebayException(
                    isPassing(failure) ? ErrorCode.UNAVAILABLE : ErrorCode.QUERY_FAILED,
                    "The database answers: " + firstLineOf(failure),
                    failure);
        }
    }

    public void execute(String sql) {
        use(open -> {
            try (Statement statement = open.createStatement()) {
                return statement.execute(sql);
            }
        });
    }

    /** Zero for no limit. */
    public void limitWaits(Duration longest) {
        use(open -> {
            open.setNetworkTimeout(Runnable::run, (int) longest.toMillis());
            return true;
        });
    }

    /** Runs a step that may wait for any time. */
    public <T> T patiently(Supplier<T> step) {
        Duration usual = Duration.ofMillis(use(Connection::getNetworkTimeout));
        limitWaits(Duration.ZERO);
        T result = step.get();
        limitWaits(usual);
        return result;
    }

    /** A small result, with the empty text for NULL. */
    public List<List<String>> rows(String query, Object... parameters) {
        List<List<String>> rows = new ArrayList<>();
        read(query, List.of(parameters), 0, result -> {
            List<String> row = new ArrayList<>();
            for (int i = 1; i <= result.getMetaData().getColumnCount(); i++) {
                row.add(Objects.requireNonNullElse(result.getString(i), ""));
            }
            rows.add(row);
        });
        return rows;
    }

    public String value(String query, Object... parameters) {
        return rows(query, parameters).get(0).get(0);
    }

    /** If the reader throws, the connection is of no more use. */
    public void read(String query, List<?> parameters, int fetchSize, RowReader reader) {
        use(open -> {
            try (PreparedStatement statement = open.prepareStatement(query)) {
                statement.setFetchSize(fetchSize);
                for (int i = 0; i < parameters.size(); i++) {
                    statement.setObject(i + 1, parameters.get(i));
                }
                readAll(statement.executeQuery(), reader);
                return true;
            }
        });
    }

    @Override
    public void close() {
        onClose.run();
        try {
            connection.close();
        } catch (SQLException broken) {
            LoggerFactory.getLogger(Jdbc.class).trace("The connection was broken already", broken);
        }
    }

    private void readAll(ResultSet result, RowReader reader) throws SQLException {
        try {
            while (result.next()) {
                reader.read(result);
            }
        } catch (RuntimeException failure) {
            // Closing the result would read it to its end.
            abort();
            throw failure;
        }
    }

    private void abort() {
        try {
            connection.abort(Runnable::run);
        } catch (SQLException unable) {
            LoggerFactory.getLogger(Jdbc.class).trace("The driver cannot break a connection off", unable);
        }
    }

    private static boolean isPassing(SQLException failure) {
        return failure.getSQLState() != null
                && PASSING.matcher(failure.getSQLState()).matches();
    }

    private static String firstLineOf(SQLException failure) {
        return String.valueOf(failure.getMessage())
                .lines()
                .findFirst()
                .orElse("")
                .replaceFirst("\\.$", "");
    }
}
