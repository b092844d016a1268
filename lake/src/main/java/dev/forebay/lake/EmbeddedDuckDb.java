package dev.forebay.lake;

import dev.forebay.disk.LocalDisk;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Properties;
import org.duckdb.DuckDBConnection;
import org.duckdb.DuckDBDriver;
import org.jspecify.annotations.Nullable;

/**
 * The lake's own DuckDB, started on first use. It has no threads: each statement runs on its caller's, so rows keep
 * their order, and a compaction takes one core at most.
 */
final class EmbeddedDuckDb implements AutoCloseable {
    private final Path spillFolder;
    private final long memoryBytes;
    private @Nullable DuckDBConnection database;
    private boolean closed;

    EmbeddedDuckDb(Path spillFolder, long memoryBytes) {
        this.spillFolder = spillFolder;
        this.memoryBytes = memoryBytes;
    }

    synchronized DuckDbSession session() throws IOException, SQLException {
        if (closed) {
            throw new ForebayException(ErrorCode.UNAVAILABLE, "The lake is closed");
        }
        if (database == null) {
            database = start();
        }
        return new DuckDbSession(database.duplicate());
    }

    @Override
    public synchronized void close() {
        closed = true;
        if (database != null) {
            try {
                database.close();
            } catch (SQLException failure) {
                throw ForebayException.from(failure);
            }
        }
    }

    private DuckDBConnection start() throws IOException, SQLException {
        new LocalDisk().delete(spillFolder);
        Files.createDirectories(spillFolder);
        Properties settings = new Properties();
        settings.setProperty("autoinstall_known_extensions", "false");
        settings.setProperty("autoload_known_extensions", "false");
        settings.setProperty("jdbc_stream_results", "true");
        settings.setProperty("threads", "1");
        settings.setProperty("memory_limit", memoryBytes + "B");
        settings.setProperty("temp_directory", spillFolder.toString());
        // ROW_GROUP_SIZE_BYTES asks for this. One thread keeps the order anyway.
        settings.setProperty("preserve_insertion_order", "false");
        DuckDBConnection started = (DuckDBConnection) new DuckDBDriver().connect("jdbc:duckdb:", settings);
        try (Statement statement = started.createStatement()) {
            statement.execute("SET GLOBAL TimeZone = 'UTC'");
            statement.execute("SET GLOBAL Calendar = 'gregorian'");
            statement.execute("SET GLOBAL enable_external_file_cache = false");
            // The planner takes an Arrow stream for one row, and would build its hash tables from the wide side.
            statement.execute("SET GLOBAL disabled_optimizers = 'join_order,build_side_probe_side'");
        } catch (SQLException failure) {
            started.close();
            throw failure;
        }
        return started;
    }
}
