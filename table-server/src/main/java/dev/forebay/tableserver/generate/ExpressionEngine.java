package dev.forebay.tableserver.generate;

import dev.forebay.lake.duckdb.DuckDbSession;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Properties;
import java.util.concurrent.Semaphore;
import org.duckdb.DuckDBConnection;
import org.duckdb.DuckDBDriver;
import org.jspecify.annotations.Nullable;

/**
 * The DuckDB of the generated columns that have no formula, started on first use. It reaches no file and has no threads.
 * It is neither the queries' nor the lake's, so a write never waits for their memory.
 */
public final class ExpressionEngine implements AutoCloseable {
    private static final int MOST_AT_ONCE = 4;
    private static final List<String> SETTINGS = List.of(
            "TimeZone = 'UTC'",
            "Calendar = 'gregorian'",
            "temp_directory = ''",
            "enable_external_access = false",
            "lock_configuration = true");

    private final Semaphore places = new Semaphore(MOST_AT_ONCE, true);
    private final Deque<PreparedQueries> idle = new ArrayDeque<>();
    private @Nullable DuckDBConnection database;
    private boolean closed;

    DuckDbSession session() throws SQLException {
        places.acquireUninterruptibly();
        try {
            return new DuckDbSession(connect(), ranOutOfMemory -> places.release());
        } catch (SQLException | RuntimeException | Error failure) {
            places.release();
            throw failure;
        }
    }

    /** As {@link PreparedQueries#run}. */
    List<@Nullable String> runPrepared(String sql, List<@Nullable String> parameters) throws SQLException {
        places.acquireUninterruptibly();
        try {
            PreparedQueries queries = borrow();
            try {
                return queries.run(sql, parameters);
            } finally {
                giveBack(queries);
            }
        } finally {
            places.release();
        }
    }

    @Override
    public synchronized void close() {
        closed = true;
        try {
            while (!idle.isEmpty()) {
                idle.pop().close();
            }
            if (database != null) {
                database.close();
            }
        } catch (SQLException failure) {
            throw ForebayException.from(failure);
        }
    }

    private synchronized PreparedQueries borrow() throws SQLException {
        return idle.isEmpty() ? new PreparedQueries(connect()) : idle.pop();
    }

    private synchronized void giveBack(PreparedQueries queries) throws SQLException {
        if (closed) {
            queries.close();
        } else {
            idle.push(queries);
        }
    }

    private synchronized DuckDBConnection connect() throws SQLException {
        if (closed) {
            throw new ForebayException(ErrorCode.UNAVAILABLE, "The server is stopping");
        }
        if (database == null) {
            database = start();
        }
        return database.duplicate();
    }

    private static DuckDBConnection start() throws SQLException {
        Properties properties = new Properties();
        properties.setProperty("autoinstall_known_extensions", "false");
        properties.setProperty("autoload_known_extensions", "false");
        properties.setProperty("disable_database_invalidation", "true");
        properties.setProperty("jdbc_stream_results", "true");
        properties.setProperty("threads", "1");
        properties.setProperty("memory_limit", "256MiB");
        DuckDBConnection started = (DuckDBConnection) new DuckDBDriver().connect("jdbc:duckdb:", properties);
        try (var statement = started.createStatement()) {
            for (String setting : SETTINGS) {
                statement.execute("SET GLOBAL " + setting);
            }
        } catch (SQLException failure) {
            started.close();
            throw failure;
        }
        return started;
    }
}
