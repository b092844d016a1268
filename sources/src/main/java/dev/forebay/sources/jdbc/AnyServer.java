package dev.forebay.sources.jdbc;

import dev.forebay.model.table.ColumnType;
import dev.forebay.model.table.ColumnType.Scalar;
import dev.forebay.sources.database.DatabaseServer;
import dev.forebay.sources.database.Jdbc;
import dev.forebay.sources.database.SourceColumn;
import dev.forebay.sources.database.TableChoice;
import dev.forebay.sources.database.TableShape;
import dev.forebay.sources.run.SourceOptions;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Types;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.UnaryOperator;

/** A database of which only what JDBC says is known. */
final class AnyServer implements DatabaseServer {
    private static final int FIRST_FETCH = 100;

    private static final Map<Integer, ColumnType> TYPES = Map.ofEntries(
            Map.entry(Types.BOOLEAN, Scalar.BOOLEAN),
            Map.entry(Types.BIT, Scalar.BOOLEAN),
            // Some databases' are unsigned.
            Map.entry(Types.TINYINT, Scalar.SMALLINT),
            Map.entry(Types.SMALLINT, Scalar.SMALLINT),
            Map.entry(Types.INTEGER, Scalar.INTEGER),
            Map.entry(Types.BIGINT, Scalar.BIGINT),
            Map.entry(Types.REAL, Scalar.FLOAT),
            Map.entry(Types.FLOAT, Scalar.DOUBLE),
            Map.entry(Types.DOUBLE, Scalar.DOUBLE),
            Map.entry(Types.DATE, Scalar.DATE),
            Map.entry(Types.TIME, Scalar.TIME),
            Map.entry(Types.TIMESTAMP, Scalar.TIMESTAMP),
            Map.entry(Types.TIMESTAMP_WITH_TIMEZONE, Scalar.TIMESTAMPTZ),
            Map.entry(Types.BINARY, Scalar.BLOB),
            Map.entry(Types.VARBINARY, Scalar.BLOB),
            Map.entry(Types.LONGVARBINARY, Scalar.BLOB),
            Map.entry(Types.BLOB, Scalar.BLOB));

    private static final Map<ColumnType, Class<?>> TIMES = Map.of(
            Scalar.DATE, LocalDate.class,
            Scalar.TIME, LocalTime.class,
            Scalar.TIMESTAMP, LocalDateTime.class,
            Scalar.TIMESTAMPTZ, OffsetDateTime.class);

    private final SourceOptions options;

    AnyServer(SourceOptions options) {
        this.options = options;
        options.required(TableChoice.TABLES, "sales.*");
    }

    @Override
    public String defaultSchema() {
        return "";
    }

    @Override
    public Jdbc connect() {
        return Jdbc.connect(
                options,
                Map.of(),
                refused -> String.valueOf(refused.getSQLState()).startsWith("28") ? "Check 'user' and 'password'" : "");
    }

    @Override
    public List<TableShape> tables(Jdbc jdbc, TableChoice choice) {
        return jdbc.use(connection -> {
            List<List<String>> names = new ArrayList<>();
            try (ResultSet found = connection.getMetaData().getTables(connection.getCatalog(), null, "%", null)) {
                while (found.next()) {
                    String schema = Objects.requireNonNullElse(found.getString("TABLE_SCHEM"), "");
                    String table = found.getString("TABLE_NAME");
                    if (found.getString("TABLE_TYPE").matches("(BASE )?TABLE|VIEW")
                            && choice.takes(TableShape.nameOf(schema, table))) {
                        names.add(List.of(schema, table));
                    }
                }
            }
            List<TableShape> tables = new ArrayList<>();
            for (List<String> name : names) {
                tables.add(describe(connection, name.get(0), name.get(1)));
            }
            return tables;
        });
    }

    @Override
    public int firstFetchSize() {
        return FIRST_FETCH;
    }

    /** One query is of one moment, in most databases. */
    @Override
    public void beginSnapshot(Jdbc jdbc, TableShape table) {
        jdbc.use(connection -> {
            connection.setAutoCommit(false);
            return true;
        });
    }

    private static TableShape describe(Connection connection, String schema, String table) throws SQLException {
        String mark = connection.getMetaData().getIdentifierQuoteString().strip();
        UnaryOperator<String> quote = name -> mark + (mark.isEmpty() ? name : name.replace(mark, mark + mark)) + mark;
        String from = (schema.isEmpty() ? "" : quote.apply(schema) + ".") + quote.apply(table);
        List<SourceColumn> columns = new ArrayList<>();
        try (PreparedStatement none = connection.prepareStatement("SELECT * FROM " + from + " WHERE 1 = 0");
                ResultSet result = none.executeQuery()) {
            for (int place = 1; place <= result.getMetaData().getColumnCount(); place++) {
                columns.add(columnOf(result.getMetaData(), place, quote));
            }
        }
        Map<Integer, String> key = new TreeMap<>();
        try (ResultSet found = connection
                .getMetaData()
                .getPrimaryKeys(connection.getCatalog(), schema.isEmpty() ? null : schema, table)) {
            while (found.next()) {
                key.put(found.getInt("KEY_SEQ"), found.getString("COLUMN_NAME"));
            }
        }
        return new TableShape(schema, table, from, columns, List.copyOf(key.values()), TableShape.Logging.PLAIN, "");
    }

    private static SourceColumn columnOf(ResultSetMetaData result, int place, UnaryOperator<String> quote)
            throws SQLException {
        int kind = result.getColumnType(place);
        ColumnType type = kind != Types.DECIMAL && kind != Types.NUMERIC
                ? TYPES.getOrDefault(kind, Scalar.VARCHAR)
                : result.getPrecision(place) == 0
                        ? SourceColumn.ANY_NUMBER
                        : SourceColumn.decimalOf(result.getPrecision(place), result.getScale(place));
        Class<?> time = TIMES.get(type);
        SourceColumn.TextReader reader = time == null
                ? type == Scalar.BLOB ? SourceColumn.TextReader.BYTES : SourceColumn.TextReader.PLAIN
                : (row, at) -> row.getObject(at) == null
                        ? null
                        : row.getObject(at, time).toString();
        String name = result.getColumnName(place);
        return new SourceColumn(
                name,
                type,
                type.toString(),
                quote.apply(name),
                reader,
                type == Scalar.BLOB ? SourceColumn::bytesOf : text -> text,
                true);
    }
}
