package dev.forebay.tableserver.generate;

import java.nio.charset.StandardCharsets;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.duckdb.DuckDBConnection;
import org.jspecify.annotations.Nullable;

/** A connection that keeps the plans of its latest queries, for one thread at a time. */
final class PreparedQueries implements AutoCloseable {
    /**
     * Stands for a text. DuckDB plans again if a parameter is NULL, a string or a number, or is used twice. So one blob
     * tells whether there is a text, and another holds it.
     */
    static final String PARAMETER = "CASE WHEN octet_length(?::BLOB) > 0 THEN decode(?::BLOB) END";

    private static final int MOST_KEPT = 64;

    private final DuckDBConnection connection;
    /** The least recently used first. */
    private final Map<String, PreparedStatement> statements = new LinkedHashMap<>(MOST_KEPT, 0.75f, true);

    PreparedQueries(DuckDBConnection connection) {
        this.connection = connection;
    }

    /** The values of a query that gives one row of texts. */
    List<@Nullable String> run(String sql, List<@Nullable String> parameters) throws SQLException {
        PreparedStatement statement = statements.get(sql);
        if (statement == null) {
            if (statements.size() == MOST_KEPT) {
                Iterator<PreparedStatement> oldest = statements.values().iterator();
                oldest.next().close();
                oldest.remove();
            }
            statement = connection.prepareStatement(sql);
            statements.put(sql, statement);
        }
        for (int nth = 0; nth < parameters.size(); nth++) {
            String text = parameters.get(nth);
            statement.setBytes(2 * nth + 1, new byte[text == null ? 0 : 1]);
            statement.setBytes(2 * nth + 2, text == null ? new byte[0] : text.getBytes(StandardCharsets.UTF_8));
        }
        try (ResultSet result = statement.executeQuery()) {
            result.next();
            List<@Nullable String> texts = new ArrayList<>();
            for (int column = 1; column <= result.getMetaData().getColumnCount(); column++) {
                texts.add(result.getString(column));
            }
            return texts;
        } catch (SQLException failure) {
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
