package dev.forebay.sources.postgres;

import static java.util.Objects.requireNonNull;

import dev.forebay.model.table.NameList;
import dev.forebay.model.table.Names;
import dev.forebay.sources.database.Jdbc;
import dev.forebay.sources.database.SourceColumn;
import dev.forebay.sources.database.TableChoice;
import dev.forebay.sources.database.TableShape;
import dev.forebay.sources.run.SourceOptions;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Reads the shapes of PostgreSQL's tables. */
final class PostgresCatalog {
    /** A table's row type is written anew when it is renamed, and the log has had its changes under that other name. */
    private static final String TABLES = """
            SELECT c.oid, n.nspname, c.relname, c.relkind, c.relpersistence, c.relreplident,
              has_table_privilege(c.oid, 'SELECT') AND has_schema_privilege(n.oid, 'USAGE'),
              CASE WHEN c.relkind = 'p' THEN (
                SELECT string_agg(p.relfilenode || CASE WHEN p.relfilenode = p.oid THEN '' ELSE 'r' END, ',' ORDER BY p.relfilenode)
                FROM pg_partition_tree(c.oid) t JOIN pg_class p ON p.oid = t.relid WHERE t.isleaf)
              ELSE c.relfilenode::text END,
              c.relkind = 'p' AND EXISTS (
                SELECT FROM pg_partition_tree(c.oid) t JOIN pg_class p ON p.oid = t.relid WHERE t.isleaf AND p.relreplident <> 'f'),
              (SELECT i.indkey::text || ' ' || i.indnkeyatts FROM pg_index i
                WHERE i.indrelid = c.oid AND i.indimmediate AND i.indisvalid
                  AND CASE WHEN c.relreplident = 'i' THEN i.indisreplident ELSE i.indisprimary END),
              EXISTS (SELECT FROM pg_index i WHERE i.indrelid = c.oid AND i.indisunique AND NOT i.indimmediate),
              concat_ws(' ', c.oid, (SELECT xmin FROM pg_type WHERE oid = c.reltype),
                (SELECT oid FROM pg_constraint WHERE conrelid = c.oid AND contype = 'p')),
              (SELECT sum(xmin::text::bigint) FROM pg_attribute WHERE attrelid = c.oid AND attnum > 0),
              row_security_active(c.oid)
            FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
            WHERE c.relkind IN ('r', 'p', 'v', 'm') AND NOT c.relispartition AND c.relpersistence <> 't'
              AND n.nspname NOT IN ('pg_catalog', 'information_schema')
            ORDER BY 2, 3""";

    /** Steps down through domains, and once from an array to its elements. */
    private static final String COLUMNS = """
            WITH RECURSIVE steps AS (
              SELECT a.attrelid, a.attnum, a.atttypid AS type, a.atttypmod AS modifier, 0 AS dimensions, a.attndims::int AS declared,
                a.atthasmissing OR a.atthasdef OR a.attnotnull OR CASE WHEN c.relkind = 'p' THEN EXISTS (
                  SELECT FROM pg_partition_tree(c.oid) t JOIN pg_attribute l ON l.attrelid = t.relid AND l.attname = a.attname
                  WHERE l.atthasmissing) ELSE false END AS filled, 0 AS depth
              FROM pg_attribute a JOIN pg_class c ON c.oid = a.attrelid
              WHERE a.attrelid = ANY (?::oid[]) AND a.attnum > 0 AND NOT a.attisdropped
              UNION ALL
              SELECT s.attrelid, s.attnum, CASE WHEN t.typtype = 'd' THEN t.typbasetype ELSE t.typelem END,
                greatest(s.modifier, t.typtypmod), CASE WHEN t.typtype = 'd' THEN s.dimensions ELSE greatest(s.declared, 1) END,
                greatest(s.declared, t.typndims), s.filled OR t.typdefault IS NOT NULL, s.depth + 1
              FROM steps s JOIN pg_type t ON t.oid = s.type
              WHERE t.typtype = 'd' OR (t.typcategory = 'A' AND t.typname LIKE '\\_%' AND s.dimensions = 0))
            SELECT DISTINCT ON (s.attrelid, s.attnum) s.attrelid, s.attnum, a.attname,
              CASE WHEN t.typnamespace = 'pg_catalog'::regnamespace THEN t.typname::text ELSE 'other' END,
              s.modifier, s.dimensions, s.filled, a.attgenerated <> ''
            FROM steps s JOIN pg_type t ON t.oid = s.type JOIN pg_attribute a USING (attrelid, attnum)
            ORDER BY s.attrelid, s.attnum, s.depth DESC""";

    private PostgresCatalog() {}

    /** @param logged whether the tables are to be followed in the log, which has no views and no generated columns */
    static List<TableShape> tables(Jdbc jdbc, TableChoice choice, boolean logged) {
        List<List<String>> tables = jdbc.rows(TABLES).stream()
                .filter(row -> choice.takes(TableShape.nameOf(row.get(1), row.get(2))))
                .filter(row -> !logged || row.get(3).matches("[rp]"))
                .toList();
        String ids = tables.stream().map(row -> row.get(0)).collect(Collectors.joining(",", "{", "}"));
        Map<String, List<List<String>>> columns =
                jdbc.rows(COLUMNS, ids).stream().collect(Collectors.groupingBy(row -> row.get(0)));
        return tables.stream()
                .map(row -> {
                    TableShape shape = shapeOf(row, columns.getOrDefault(row.get(0), List.of()), logged);
                    return logged
                                    && isTrue(row.get(10))
                                    && choice.optionsOf(shape)
                                            .find(SourceOptions.KEY)
                                            .isPresent()
                            ? shape.with(
                                    shape.logging()
                                            .blockedBy(
                                                    "It has a deferrable constraint, so two rows may share its 'key' for a moment. Leave that option out"))
                            : shape;
                })
                .toList();
    }

    private static TableShape shapeOf(List<String> table, List<List<String>> all, boolean logged) {
        Map<Boolean, List<List<String>>> byAbsence =
                all.stream().collect(Collectors.partitioningBy(row -> logged && isTrue(row.get(7))));
        List<SourceColumn> columns = requireNonNull(byAbsence.get(false)).stream()
                .map(row -> PostgresTypes.columnOf(
                        row.get(2),
                        row.get(1),
                        row.get(3),
                        Integer.parseInt(row.get(4)),
                        Integer.parseInt(row.get(5)),
                        isTrue(row.get(6))))
                .toList();
        List<String> absent = requireNonNull(byAbsence.get(true)).stream()
                .map(row -> row.get(2))
                .toList();
        List<String> key = keyOf(table.get(9), all);
        String name = Names.quote(table.get(1)) + "." + Names.quote(table.get(2));
        boolean isPartitioned = table.get(3).equals("p");
        TableShape.Logging logging = TableShape.Logging.PLAIN;
        if (logged) {
            boolean hasOldRows = table.get(5).equals("f") && !isTrue(table.get(8));
            logging = new TableShape.Logging(
                    table.get(11), NameList.parse(table.get(7)), table.get(12), isPartitioned, hasOldRows, "");
            if (all.stream().map(row -> Names.fold(row.get(2))).distinct().count() < all.size()) {
                logging = logging.blockedBy("Two of its columns' names differ only in case. Rename one");
            } else if (table.get(4).equals("u")) {
                logging = logging.blockedBy("It is unlogged. Run there: ALTER TABLE " + name + " SET LOGGED");
            } else if (!hasOldRows && (key.isEmpty() || table.get(5).equals("n"))) {
                // To publish it would also make the database refuse its updates.
                logging = logging.blockedBy(
                        "It has no key by which the log could name its rows. Give it a primary key, or run there%s: ALTER TABLE %s REPLICA IDENTITY FULL"
                                .formatted(isPartitioned ? ", and for each partition" : "", name));
            }
        }
        if (isTrue(table.get(13))) {
            logging = logging.blockedBy(
                    "Row-level security would hide rows from the user. Run there: ALTER ROLE <user> BYPASSRLS");
        }
        return new TableShape(
                table.get(1),
                table.get(2),
                (table.get(3).equals("r") ? "ONLY " : "") + name,
                columns,
                key,
                isTrue(table.get(6))
                        ? logging
                        : logging.blockedBy(
                                "The user may not read it. Run there: GRANT SELECT ON " + name + " TO <user>"),
                absent.isEmpty()
                        ? ""
                        : "The log has no generated columns, so the mirror lacks " + String.join(", ", absent));
    }

    /** @param index its columns' numbers, and then how many of those are in its key */
    private static List<String> keyOf(String index, List<List<String>> columns) {
        List<String> numbers = List.of(index.split(" ", -1));
        return numbers.stream()
                .limit(index.isEmpty() ? 0 : Integer.parseInt(numbers.get(numbers.size() - 1)))
                .flatMap(number -> columns.stream().filter(row -> row.get(1).equals(number)))
                .map(row -> row.get(2))
                .toList();
    }

    private static boolean isTrue(String text) {
        return text.equals("t");
    }
}
