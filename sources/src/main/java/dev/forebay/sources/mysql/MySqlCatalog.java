package dev.forebay.sources.mysql;

import dev.forebay.model.table.Names;
import dev.forebay.sources.database.Jdbc;
import dev.forebay.sources.database.SourceColumn;
import dev.forebay.sources.database.TableChoice;
import dev.forebay.sources.database.TableShape;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Reads the shapes of MySQL's tables. */
final class MySqlCatalog {
    private static final String TABLES = """
            SELECT TABLE_SCHEMA, TABLE_NAME, TABLE_TYPE, ENGINE FROM information_schema.TABLES
            WHERE TABLE_SCHEMA NOT IN ('mysql', 'information_schema', 'performance_schema', 'sys') ORDER BY 1, 2""";

    private static final String COLUMNS = """
            SELECT TABLE_NAME, COLUMN_NAME, DATA_TYPE, COLUMN_TYPE LIKE '%int% unsigned%', coalesce(NUMERIC_PRECISION, 0),
              coalesce(NUMERIC_SCALE, 0), coalesce(CHARACTER_OCTET_LENGTH, 0), IS_NULLABLE = 'NO' OR COLUMN_DEFAULT IS NOT NULL OR EXTRA <> ''
            FROM information_schema.COLUMNS WHERE TABLE_SCHEMA = ? ORDER BY TABLE_NAME, ORDINAL_POSITION""";

    private static final String KEYS = """
            SELECT TABLE_NAME, COLUMN_NAME FROM information_schema.KEY_COLUMN_USAGE
            WHERE TABLE_SCHEMA = ? AND CONSTRAINT_NAME = 'PRIMARY' ORDER BY TABLE_NAME, ORDINAL_POSITION""";

    /** Before version 9.6 the storage engine carries these out, behind the log's back. */
    private static final String CASCADES = """
            SELECT TABLE_NAME, CONSTRAINT_NAME FROM information_schema.REFERENTIAL_CONSTRAINTS
            WHERE CONSTRAINT_SCHEMA = ? AND concat(UPDATE_RULE, DELETE_RULE) REGEXP 'CASCADE|SET' AND version() REGEXP '^([5-8]|9[.][0-5])[.]'""";

    private MySqlCatalog() {}

    /** @param logged whether the tables are to be followed in the log, which has no views */
    static List<TableShape> tables(Jdbc jdbc, TableChoice choice, boolean logged) {
        Map<String, List<List<String>>> byDatabase = jdbc.rows(TABLES).stream()
                .filter(row -> choice.takes(TableShape.nameOf(row.get(0), row.get(1)))
                        && (!logged || row.get(2).equals("BASE TABLE")))
                .collect(Collectors.groupingBy(row -> row.get(0), TreeMap::new, Collectors.toList()));
        List<TableShape> shapes = new ArrayList<>();
        byDatabase.forEach((database, tables) -> {
            Map<String, List<SourceColumn>> columns = byTable(jdbc.rows(COLUMNS, database), MySqlCatalog::columnOf);
            Map<String, List<String>> keys = byTable(jdbc.rows(KEYS, database), row -> row.get(1));
            Map<String, List<String>> cascades =
                    byTable(logged ? jdbc.rows(CASCADES, database) : List.of(), row -> row.get(1));
            for (List<String> row : tables) {
                String table = row.get(1);
                String from = MySqlTypes.quote(database) + "." + MySqlTypes.quote(table);
                shapes.add(new TableShape(
                        database,
                        table,
                        from,
                        columns.getOrDefault(table, List.of()),
                        keys.getOrDefault(table, List.of()),
                        !logged || row.get(3).equals("InnoDB")
                                ? TableShape.Logging.PLAIN
                                : TableShape.Logging.PLAIN.blockedBy(
                                        "Its engine has no snapshots. Run there: ALTER TABLE " + from
                                                + " ENGINE = InnoDB"),
                        cascades.containsKey(table)
                                ? "MySQL does not log what the foreign keys %s cascade; CALL resync takes that in"
                                        .formatted(cascades.get(table))
                                : ""));
            }
        });
        return shapes;
    }

    private static SourceColumn columnOf(List<String> row) {
        return MySqlTypes.columnOf(new MySqlTypes.Declared(
                row.get(1),
                Names.fold(row.get(2)),
                row.get(3).equals("1"),
                Integer.parseInt(row.get(4)),
                Integer.parseInt(row.get(5)),
                Long.parseLong(row.get(6)),
                row.get(7).equals("1")));
    }

    private static <T> Map<String, List<T>> byTable(List<List<String>> rows, Function<List<String>, T> reader) {
        return rows.stream()
                .collect(Collectors.groupingBy(row -> row.get(0), Collectors.mapping(reader, Collectors.toList())));
    }
}
