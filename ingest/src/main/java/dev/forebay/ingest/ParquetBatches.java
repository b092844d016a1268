package dev.forebay.ingest;

import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.ColumnType;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.HashMap;
import java.util.Map;
import java.util.Properties;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.duckdb.DuckDBDriver;
import org.duckdb.DuckDBResultSet;
import org.jspecify.annotations.Nullable;

/** The batches of a Parquet file in its order, read by a DuckDB instance that can reach that one file. */
final class ParquetBatches implements ForeignBatches {
    private static final int MAX_BATCH_ROWS = 32_768;

    private final String name;
    private final String path;
    private final Connection connection;
    private final Map<String, ColumnType> markedTypes = new HashMap<>();
    private final long rowCount;
    private final ArrowReader reader;
    private long rowsRead;

    ParquetBatches(Path file, String name, BufferAllocator allocator) throws IOException {
        this.name = name;
        path = file.toRealPath().toString();
        connection = connect();
        try {
            String literal = "'" + path.replace("'", "''") + "'";
            execute("SET allowed_paths = [" + literal + "]");
            execute("SET enable_external_access = false");
            execute("SET lock_configuration = true");
            checkDecimals(literal);
            rowCount = number("SELECT sum(num_rows) FROM parquet_file_metadata(" + literal + ")");
            long bytes = number("SELECT sum(total_uncompressed_size) FROM parquet_metadata(" + literal + ")");
            long batchRows = BoundedBatches.USUAL_BYTES / (1 + bytes / Math.max(1, rowCount));
            DuckDBResultSet rows = connection
                    .createStatement()
                    .executeQuery("FROM read_parquet(" + literal + ", hive_partitioning = false)")
                    .unwrap(DuckDBResultSet.class);
            noteMarkedTypes(rows);
            reader = (ArrowReader) rows.arrowExportStream(allocator, Math.max(1, Math.min(batchRows, MAX_BATCH_ROWS)));
        } catch (SQLException | RuntimeException failure) {
            disconnect();
            throw failure instanceof ForebayException ours ? ours : refusal(failure);
        }
    }

    /** DuckDB takes some characters of a path for a pattern. */
    static boolean isLiteral(@Nullable Path file) throws IOException {
        return file != null
                && file.toRealPath().toString().chars().noneMatch(character -> "*?[".indexOf(character) >= 0);
    }

    @Override
    public ArrowReader reader() {
        return reader;
    }

    @Override
    public boolean next() throws IOException {
        boolean found;
        try {
            found = reader.loadNextBatch();
        } catch (IOException failure) {
            throw refusal(failure);
        }
        rowsRead += found ? reader.getVectorSchemaRoot().getRowCount() : 0;
        if (!found && rowsRead != rowCount) {
            throw Refusals.invalidFile(name, "only %d of its %d rows can be read".formatted(rowsRead, rowCount));
        }
        return found;
    }

    @Override
    public double fractionRead() {
        return rowCount == 0 ? 1 : (double) rowsRead / rowCount;
    }

    @Override
    public Map<String, ColumnType> columnTypes() throws IOException {
        Map<String, ColumnType> types = ForeignBatches.super.columnTypes();
        markedTypes.forEach(types::replace);
        return types;
    }

    @Override
    public void close() throws IOException {
        try {
            reader.close();
        } finally {
            disconnect();
        }
    }

    private static Connection connect() throws IOException {
        Properties settings = new Properties();
        settings.putAll(Map.of(
                "autoinstall_known_extensions", "false",
                "autoload_known_extensions", "false",
                "jdbc_stream_results", "true",
                "threads", "1",
                "memory_limit", "1GB",
                "temp_directory", ""));
        try {
            return new DuckDBDriver().connect("jdbc:duckdb:", settings);
        } catch (SQLException failure) {
            throw new IOException(failure.getMessage(), failure);
        }
    }

    private void disconnect() throws IOException {
        try {
            connection.close();
        } catch (SQLException failure) {
            throw new IOException(failure.getMessage(), failure);
        }
    }

    /** DuckDB would read these as doubles. */
    private void checkDecimals(String literal) throws SQLException {
        long precision = number("SELECT max(precision) FROM parquet_schema(" + literal + ")");
        if (precision > ColumnType.Decimal.MAX_PRECISION) {
            throw Refusals.invalidFile(
                    name,
                    "it has a decimal of %d digits, and the most is %d"
                            .formatted(precision, ColumnType.Decimal.MAX_PRECISION));
        }
    }

    /** In Arrow these two are plain text. */
    private void noteMarkedTypes(ResultSet rows) throws SQLException {
        for (int i = 1; i <= rows.getMetaData().getColumnCount(); i++) {
            String type = rows.getMetaData().getColumnTypeName(i);
            if (type.equals("UUID") || type.equals("JSON")) {
                markedTypes.put(rows.getMetaData().getColumnName(i), ColumnType.Scalar.valueOf(type));
            }
        }
    }

    private void execute(String sql) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.execute(sql);
        }
    }

    private long number(String query) throws SQLException {
        try (Statement statement = connection.createStatement();
                ResultSet result = statement.executeQuery(query)) {
            return result.next() ? result.getLong(1) : 0;
        }
    }

    private ForebayException refusal(Exception failure) {
        String reason = String.valueOf(failure.getMessage())
                .replace(path, name)
                .replaceFirst("(?s).*Error: ", "")
                .replaceFirst("(?s)\\s*\n.*", "");
        return new ForebayException(
                ErrorCode.INVALID_FILE, "Cannot read %s as Parquet: %s".formatted(name, reason), failure);
    }
}
