package dev.forebay.e2e.engines;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.forebay.client.ForebayClient;
import dev.forebay.client.Row;
import dev.forebay.client.TableWriter;
import dev.forebay.e2e.harness.HttpApi;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.ColumnType;
import dev.forebay.model.table.Names;
import dev.forebay.model.value.Values;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TimeZone;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.ExtendWith;

/**
 * Every writer stores the same values in one table, three times: they end up in base files, in log files and in memory.
 * Then every reader must give them back. Engines write what they read from a table of samples, which cannot hide a fault,
 * since their reads are checked against Java's own values.
 */
@Tag("slow")
@ExtendWith(Engines.Shared.class)
class AllTypesTest {
    private static final String NAMES =
            IntStream.range(0, Samples.COLUMNS.size()).mapToObj(i -> "c" + i).collect(Collectors.joining(", "));

    private final Engines engines;
    private final HttpApi http;
    private final ForebayClient client;
    private final StockFlightSql flightSql;
    private final TimeZone usualZone = TimeZone.getDefault();
    private List<Column> columns;

    /** Spark comes first, because a batch write flushes all that is in memory. */
    private enum Writer {
        SPARK,
        FLINK,
        SQL,
        HTTP,
        FLIGHT_SQL,
        JAVA
    }

    private enum Place {
        BASE_FILES,
        LOG_FILES,
        MEMORY
    }

    /** One row of the table. */
    private record Written(Writer writer, Place place, int sample) {
        static Stream<Written> all() {
            return Stream.of(Writer.values())
                    .flatMap(writer -> Stream.of(Place.values()).flatMap(place -> of(writer, place)));
        }

        static Stream<Written> of(Writer writer, Place place) {
            return IntStream.range(0, Samples.COUNT).mapToObj(sample -> new Written(writer, place, sample));
        }

        int id() {
            return 100 * writer.ordinal() + 10 * place.ordinal() + sample;
        }
    }

    AllTypesTest(Engines engines) {
        this.engines = engines;
        http = engines.server().http();
        client = ForebayClient.connect(engines.server().url());
        flightSql = new StockFlightSql(engines.server());
    }

    @BeforeEach
    void everyJvmIsOutsideUtc() {
        TimeZone.setDefault(TimeZone.getTimeZone(Engines.ZONE));
        for (String engine : List.of("spark", "presto")) {
            assertThat(engines.engine(engine).sql("SELECT current_timezone()")).containsExactly(Engines.ZONE.getId());
        }
    }

    @AfterEach
    void nothingLeaks() {
        TimeZone.setDefault(usualZone);
        client.close();
    }

    @Test
    @Timeout(value = 10, unit = TimeUnit.MINUTES)
    void everyReaderGivesWhatEveryWriterStoredWhereverItLies() {
        createTables();
        for (Place place : Place.values()) {
            for (Writer writer : Writer.values()) {
                write(writer, place);
                if (writer == Writer.SPARK || place != Place.MEMORY) {
                    http.sql("CALL flush('all_types')");
                }
            }
            if (place == Place.BASE_FILES) {
                http.sql("CALL compact('all_types')");
            }
        }

        SoftAssertions all = new SoftAssertions();
        readEverywhere(all, "all_types");
        assertThat(http.sql("SELECT DISTINCT kind FROM all_types$files")).containsExactlyInAnyOrder("base", "log");
        assertThat(http.sql("SELECT sum(next_offset - flushed_offset) FROM all_types$shards"))
                .containsExactly("" + (Writer.values().length - 1) * Samples.COUNT);
        readEverywhere(all, "all_types$changes");
        http.sql("CALL flush('all_types')");
        http.sql("CALL compact('all_types')");
        readEverywhere(all, "all_types");
        all.assertAll();
    }

    /** Each key begins with a row of other values, so that every reader has to merge. */
    private void createTables() {
        String definitions = IntStream.range(0, Samples.COLUMNS.size())
                .mapToObj(i -> "c" + i + " " + Samples.COLUMNS.get(i).type())
                .collect(Collectors.joining(", ", "(id INT PRIMARY KEY, stale BOOLEAN, ", ")"));
        http.sql("CREATE TABLE samples " + definitions);
        http.sql("CREATE TABLE all_types " + definitions + " WITH ('buckets' = '2', 'flush.interval' = '1h')");
        columns = client.table("all_types").columns().stream().skip(2).toList();
        try (TableWriter samples = client.writer("samples");
                TableWriter table = client.writer("all_types")) {
            IntStream.range(0, Samples.COUNT).forEach(sample -> upsert(samples, sample, false, sample));
            Written.all().forEach(row -> upsert(table, row.id(), true, (row.sample + 1) % Samples.COUNT));
        }
    }

    private void write(Writer writer, Place place) {
        String rows =
                "SELECT id + %d AS id, stale, %s FROM samples".formatted(new Written(writer, place, 0).id(), NAMES);
        String copy = "INSERT INTO all_types " + rows;
        switch (writer) {
            case SPARK -> engines.engine("spark").sql(copy);
            case FLINK -> engines.engine("flink").sql(copy);
            case SQL -> http.sql(copy);
            case FLIGHT_SQL -> flightSql.copy(rows, "all_types");
            case HTTP ->
                http.send("all_types", Written.of(writer, place).map(this::json).collect(Collectors.joining("\n")));
            case JAVA -> {
                try (TableWriter table = client.writer("all_types")) {
                    Written.of(writer, place).forEach(row -> upsert(table, row.id(), false, row.sample));
                }
            }
        }
    }

    private static void upsert(TableWriter table, int id, boolean stale, int sample) {
        Stream<Object> values =
                Samples.COLUMNS.stream().map(column -> column.values().get(sample));
        var unused = table.upsert(Stream.concat(Stream.of(id, stale), values).toArray());
    }

    private String json(Written row) {
        Map<String, Object> fields = new HashMap<>(Map.of("id", row.id(), "stale", false));
        ObjectMapper json = new ObjectMapper();
        try {
            for (Column column : columns) {
                Object value =
                        Samples.COLUMNS.get(columns.indexOf(column)).values().get(row.sample);
                boolean isDocument = column.type() == ColumnType.Scalar.JSON && value != null;
                fields.put(column.name(), isDocument ? json.readTree((String) value) : value);
            }
            return json.writeValueAsString(fields);
        } catch (JsonProcessingException e) {
            throw new AssertionError(e);
        }
    }

    private void readEverywhere(SoftAssertions all, String view) {
        String query = "SELECT * FROM " + view + " WHERE NOT stale";
        all.assertThat(differences(leavesOf(client.query(query).toList()), Dialect.FOREBAY))
                .as("the Java client reads %s", view)
                .isEmpty();
        all.assertThat(differences(leavesOf(flightSql.query(query)), Dialect.FOREBAY))
                .as("Flight SQL reads %s", view)
                .isEmpty();
        for (Dialect reader : Dialect.values()) {
            all.assertThat(differences(select(reader, view), reader))
                    .as("%s reads %s", reader, view)
                    .isEmpty();
        }
    }

    /** As {@link #select} gives them. */
    private Map<String, String> leavesOf(List<Row> rows) {
        Map<String, String> found = new HashMap<>();
        for (Row row : rows) {
            forEachLeaf(
                    Dialect.FOREBAY,
                    (column, leaf) -> found.merge(
                            row.get("id") + " " + leaf.sql(),
                            text(leaf.ofColumn().apply(row.get(column.name()))),
                            String::concat));
        }
        return found;
    }

    /** The text of each leaf, by its row's id and its SQL. A row that comes twice has its texts twice. */
    private Map<String, String> select(Dialect reader, String view) {
        List<Leaf> leaves = new ArrayList<>();
        forEachLeaf(reader, (column, leaf) -> leaves.add(leaf));
        String query = leaves.stream()
                .map(leaf -> reader.printed(leaf.type(), leaf.sql()))
                .collect(Collectors.joining(", ", "SELECT id, ", " FROM " + reader.quoted(view) + " WHERE NOT stale"));
        Map<String, String> found = new HashMap<>();
        for (String row : reader == Dialect.FOREBAY
                ? http.sql(query)
                : engines.engine(Names.fold(reader.name())).sql(query)) {
            String[] cells = row.split("\\|", -1);
            for (int i = 0; i < leaves.size(); i++) {
                Leaf leaf = leaves.get(i);
                String cell = cells[i + 1];
                Object value = cell.equalsIgnoreCase("null")
                        ? null
                        : Values.coerce(leaf.type(), reader.parse(leaf.type(), cell));
                found.merge(cells[0] + " " + leaf.sql(), text(value), String::concat);
            }
        }
        return found;
    }

    private List<String> differences(Map<String, String> found, Dialect reader) {
        List<String> differences = new ArrayList<>();
        Written.all()
                .forEach(row -> forEachLeaf(reader, (column, leaf) -> {
                    Object given = Samples.COLUMNS
                            .get(columns.indexOf(column))
                            .values()
                            .get(row.sample);
                    Object value = leaf.ofColumn().apply(given == null ? null : Values.coerce(column.type(), given));
                    String expected = text(reader.held(row.writer == Writer.FLINK ? Dialect.FLINK.held(value) : value));
                    String actual = found.remove(row.id() + " " + leaf.sql());
                    if (!expected.equals(actual)) {
                        differences.add("%s %s is %s, not %s".formatted(row, leaf.sql(), actual, expected));
                    }
                }));
        found.keySet().forEach(extra -> differences.add("nobody wrote " + extra));
        return differences;
    }

    private void forEachLeaf(Dialect dialect, BiConsumer<Column, Leaf> action) {
        columns.forEach(column -> Leaf.of(column, dialect).forEach(leaf -> action.accept(column, leaf)));
    }

    private static String text(Object value) {
        return value == null ? "NULL" : "<" + Values.toText(value) + ">";
    }
}
