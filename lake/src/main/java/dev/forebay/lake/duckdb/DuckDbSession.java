package dev.forebay.lake.duckdb;

import dev.forebay.model.error.ForebayException;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import org.apache.arrow.c.ArrowArrayStream;
import org.apache.arrow.c.Data;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.duckdb.DuckDBConnection;
import org.duckdb.DuckDBResultSet;
import org.jspecify.annotations.Nullable;

/** One connection to the lake's DuckDB, for one thread. It closes all that it opens. */
public final class DuckDbSession implements AutoCloseable {
    public static final int BATCH_ROWS = 8192;
    /**
     * A row group is held in memory while it is written, so its bytes are bounded as well as its rows. Spark refuses
     * old dates unless the footer names a version of Spark, which is how a file says that its calendar is Gregorian.
     */
    private static final String PARQUET_OPTIONS =
            "FORMAT parquet, COMPRESSION snappy, ROW_GROUP_SIZE_BYTES '16MB', WRITE_BLOOM_FILTER false,"
                    + " USE_TMP_FILE false, KV_METADATA {'org.apache.spark.version': '3.5.0'}";

    private final DuckDBConnection connection;
    private final List<ArrowArrayStream> streams = new ArrayList<>();
    private final Deque<AutoCloseable> results = new ArrayDeque<>();
    private final Ending ending;
    private volatile @Nullable Statement running;
    private volatile boolean cancelled;
    private boolean ranOutOfMemory;

    /** Hears how a session ended. */
    public interface Ending {
        void closed(boolean ranOutOfMemory);
    }

    public DuckDbSession(DuckDBConnection connection, Ending ending) {
        this.ending = ending;
        this.connection = connection;
    }

    /** Gives the name of a relation that one statement can read once. Its columns are {@code names}. */
    public String register(ArrowReader batches, BufferAllocator allocator, String names) {
        String name = "stream" + streams.size();
        ArrowArrayStream stream = ArrowArrayStream.allocateNew(allocator);
        try {
            Data.exportArrayStream(allocator, batches, stream);
        } catch (RuntimeException failure) {
            stream.close();
            throw failure;
        }
        streams.add(stream);
        connection.registerArrowStream(name, stream);
        return name + " AS " + name + "(" + names + ")";
    }

    /** Gives the number of rows. */
    public long writeParquet(String query, Path file) throws IOException, SQLException {
        long rows = execute("COPY (%s) TO %s (%s)".formatted(query, SqlText.literal(file.toString()), PARQUET_OPTIONS));
        ShortPages.mend(file);
        return rows;
    }

    /** Fills a new folder with files of about so many rows each, which only DuckDB will read. */
    public void writeParquetParts(String query, Path folder, long partRows) throws SQLException {
        execute(
                "COPY (%s) TO %s (FORMAT parquet, COMPRESSION snappy, WRITE_BLOOM_FILTER false, ROW_GROUP_SIZE %s, ROW_GROUPS_PER_FILE 1)"
                        .formatted(query, SqlText.literal(folder.toString()), partRows));
    }

    public long execute(String sql) throws SQLException {
        if (cancelled) {
            throw new SQLException("The session was cancelled");
        }
        try (Statement statement = connection.createStatement()) {
            running = statement;
            return statement.executeLargeUpdate(sql);
        } catch (SQLException failure) {
            ranOutOfMemory |= isOutOfMemory(failure);
            throw failure;
        } finally {
            running = null;
        }
    }

    static boolean isOutOfMemory(SQLException failure) {
        return String.valueOf(failure.getMessage()).contains("Out of Memory Error");
    }

    public long number(String query) throws SQLException {
        try (Statement statement = connection.createStatement();
                ResultSet result = statement.executeQuery(query)) {
            result.next();
            return result.getLong(1);
        }
    }

    public PreparedStatement prepare(String sql) throws SQLException {
        return connection.prepareStatement(sql);
    }

    public ArrowReader query(String query, BufferAllocator allocator) throws SQLException {
        return query(query, allocator, BATCH_ROWS);
    }

    public ArrowReader query(String query, BufferAllocator allocator, int batchRows) throws SQLException {
        Statement statement = connection.createStatement();
        results.push(statement);
        DuckDBResultSet result = (DuckDBResultSet) statement.executeQuery(query);
        ArrowReader reader = (ArrowReader) result.arrowExportStream(allocator, batchRows);
        results.push(reader);
        return reader;
    }

    /** Stops what {@link #execute} is running, and what it is given later. Any thread may call it. */
    public void cancel() {
        cancelled = true;
        Statement statement = running;
        try {
            if (statement != null) {
                statement.cancel();
            }
        } catch (SQLException finishedMeanwhile) {
            // There is nothing left to stop.
        }
    }

    @Override
    public void close() {
        try (connection) {
            while (!results.isEmpty()) {
                results.pop().close();
            }
        } catch (Exception failure) {
            throw ForebayException.from(failure);
        } finally {
            for (ArrowArrayStream stream : streams) {
                // DuckDB takes a stream over when it starts to read it, and then releases it itself.
                if (stream.snapshot().release != 0) {
                    stream.release();
                }
                stream.close();
            }
            streams.clear();
            ending.closed(ranOutOfMemory);
        }
    }
}
