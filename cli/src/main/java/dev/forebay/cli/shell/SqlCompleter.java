package dev.forebay.cli.shell;

import dev.forebay.cli.terminal.DisplayText;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.Names;
import dev.forebay.model.table.TableDefinition;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.jline.reader.Candidate;
import org.jline.reader.Completer;
import org.jline.reader.LineReader;
import org.jline.reader.ParsedLine;

/** Offers keywords, databases, tables, and the columns of the tables that the statement names, or else of all. */
final class SqlCompleter implements Completer {
    private static final Pattern PLAIN_NAME = Pattern.compile("[\\p{L}_][\\p{L}\\p{N}_$]*");
    private static final List<String> VIEWS =
            List.of("$changes", "$files", "$timeline", "$shards", "$savepoints", "$indexes", "$watermarks");
    private static final List<String> KEYWORDS = List.of("""
            ADD ALL ALTER AND AS ASC AT BETWEEN BIGINT BLOB BOOLEAN BY CALL CASCADE CASE CAST COLUMN CREATE CROSS
            DATABASE DATABASES DATE DECIMAL DELETE DESC DESCRIBE DISTINCT DOUBLE DROP ELSE END EXCEPT EXISTS EXPLAIN
            FALSE FILTER FLOAT FROM FULL GROUP HAVING IF ILIKE IN INNER INSERT INTEGER INTERSECT INTERVAL INTO IS JOIN
            JSON KEY LEFT LIKE LIMIT MAP NOT NULL OFFSET ON OR ORDER OVER OVERWRITE PARTITION PARTITIONED PRIMARY
            QUALIFY RENAME RESET RIGHT SAVEPOINT SELECT SET SHOW SMALLINT STRUCT TABLE TABLES THEN TIME TIMESTAMP
            TIMESTAMPTZ TINYINT TO TRUE TRUNCATE TYPE UNION UPDATE USING UUID VALUES VARCHAR WHEN WHERE WITH
            INDEX MATERIALIZED PAUSE REFRESH REPLACE RESUME SOURCE SOURCES VIEW""".split("\\s+"));

    private final Supplier<List<TableDefinition>> catalog;

    SqlCompleter(Supplier<List<TableDefinition>> catalog) {
        this.catalog = catalog;
    }

    @Override
    public void complete(LineReader reader, ParsedLine line, List<Candidate> candidates) {
        for (String word : wordsFor(line.line(), line.word())) {
            candidates.add(new Candidate(word, DisplayText.harmless(word), null, null, null, null, false));
        }
    }

    /** The words that {@code prefix} may stand for. Keywords follow its case. */
    Set<String> wordsFor(String statement, String prefix) {
        Set<String> words = new TreeSet<>();
        boolean lowerCase = !prefix.equals(prefix.toUpperCase(Locale.ROOT));
        KEYWORDS.forEach(keyword -> words.add(lowerCase ? Names.fold(keyword) : keyword));
        for (String name : names(statement, prefix)) {
            boolean plain = !prefix.startsWith("\"") && PLAIN_NAME.matcher(name).matches();
            words.add(plain ? name : Names.quote(name));
        }
        words.removeIf(word -> !Names.fold(word).startsWith(Names.fold(prefix)));
        return words;
    }

    private List<String> names(String statement, String prefix) {
        List<TableDefinition> tables = tables();
        List<String> names = new ArrayList<>();
        for (TableDefinition table : tables) {
            names.add(table.name().database());
            names.add(table.name().table());
            if (prefix.contains("$")) {
                VIEWS.forEach(view -> names.add(table.name().table() + view));
            }
        }
        List<TableDefinition> named = tables.stream()
                .filter(table ->
                        Names.fold(statement).contains(Names.fold(table.name().table())))
                .toList();
        for (TableDefinition table : named.isEmpty() ? tables : named) {
            List<Column> columns = prefix.startsWith("_") ? table.changeColumns() : table.columns();
            columns.forEach(column -> names.add(column.name()));
        }
        return names;
    }

    private List<TableDefinition> tables() {
        try {
            return catalog.get();
        } catch (ForebayException serverIsAway) {
            return List.of(); // The next statement will say so.
        }
    }
}
