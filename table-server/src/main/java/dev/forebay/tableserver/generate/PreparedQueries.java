package dev.forebay.tableserver.generate;

import java.io.IOException;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.duckdb.DuckDBConnection;
import org.duckdb.DuckDBResultSet;
import org.jspecify.annotations.Nullable;

/** A connection that keeps the plans of its latest queries, for one thread at a time. */
final class PreparedQueries implements AutoCloseable {
    private static final int MOST_KEPT = 64;

    private final DuckDBConnection connection;
    /** The least recently used first. */
    private final Map<String, PreparedStatement> statements = new LinkedHashMap<>(MOST_KEPT, 0.75f, true);

    /** Takes the rows of a result. */
    interface Reading<T> {
        T read(ArrowReader rows) throws IOException;
    }

    PreparedQueries(DuckDBConnection connection) {
        this.connection = connection;
    }

    /** Of a query that gives one row. */
    <T> T run(String sql, List<@Nullable String> parameters, BufferAllocator allocator, Reading<T> reading)
            throws SQLException, IOException {
        PreparedStatement statement = statements.get(sql);
        if (statement == null) {
            if (statements.size() == MOST_KEPT) {
                statements.remove(statements.keySet().iterator().next()).close();
            }
            statement = connection.prepareStatement(sql);
            statements.put(sql, statement);
        }
        for (int nth = 0; nth < parameters.size(); nth++) {
            statement.setString(nth + 1, parameters.get(nth));
        }
        try (ResultSet result = statement.executeQuery();
                ArrowReader rows = (ArrowReader) ((DuckDBResultSet) result).arrowExportStream(allocator, 1)) {
            return reading.read(rows);
        } catch (SQLException | IOException failure) {
            // The driver closes a statement that has failed.
            statements.remove(sql);
            statement.close();
            throw failure;
        }
    }

    @Override
    public void close() throws SQLException {
        connection.close();
    }
}
