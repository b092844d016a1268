package dev.forebay.node.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.forebay.model.filter.Filter;
import dev.forebay.model.filter.Selection;
import dev.forebay.model.service.Cancellation;
import dev.forebay.model.service.Start;
import dev.forebay.model.service.Subscription;
import dev.forebay.model.table.Names;
import dev.forebay.sql.duckdb.Literals;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class ScansTest {
    @RegisterExtension
    static final SqlNode NODE = new SqlNode();

    /** For each type that is not nested, three values in rising order. */
    private static final Map<String, String> VALUES = new TreeMap<>(Map.ofEntries(
            Map.entry("TINYINT", "-128, 0, 127"),
            Map.entry("BIGINT", "-9223372036854775808, 9007199254740993, 9223372036854775807"),
            Map.entry("FLOAT", "'-inf', 1.1, 'nan'"),
            Map.entry("DOUBLE", "-1e308, 0.1, 'inf'"),
            Map.entry("DECIMAL(4,2)", "-99.99, -0.01, 99.99"),
            Map.entry("DECIMAL(38,9)", "-12345678901234567890.123456789, -1, 12345678901234567890.123456789"),
            Map.entry("VARCHAR", "'', 'it''s' || chr(0) || 'é', '😀'"),
            Map.entry("JSON", "'1', '[2]', '{}'"),
            Map.entry("BLOB", "'', '\\x00', '\\xFF'"),
            Map.entry(
                    "UUID",
                    "'00000000-0000-0000-0000-000000000001', '7fffffff-0000-0000-8000-000000000000', 'ffffffff-0000-0000-0000-000000000000'"),
            Map.entry("DATE", "'0001-01-01', '1969-12-31', '9999-12-31'"),
            Map.entry("TIME", "'00:00:00', '12:00:00.000001', '23:59:59.999999'"),
            Map.entry("TIMESTAMP", "'0001-01-01', '1969-12-31 23:59:59.999999', '9999-12-31'"),
            Map.entry("TIMESTAMPTZ", "'0001-01-01', '2020-01-01 00:00:00+05', '9999-12-31'")));

    @BeforeAll
    static void writeEachValueFlushedAndFresh() {
        NODE.run(VALUES.keySet().stream()
                .map(type -> Names.quote(type) + " " + type)
                .collect(Collectors.joining(
                        ", ", "CREATE TABLE typed (id INT PRIMARY KEY, ", ") WITH (" + SqlNode.MANUAL_FLUSH + ")")));
        for (int id = 0; id < 6; id++) {
            int index = id % 3;
            NODE.run(VALUES.keySet().stream()
                    .map(type -> value(type, index))
                    .collect(Collectors.joining(", ", "INSERT INTO typed VALUES (" + id + ", ", ")")));
            if (id == 2) {
                NODE.run("CALL flush('typed'); CALL compact('typed')");
            }
        }
    }

    static Set<String> types() {
        return VALUES.keySet();
    }

    @ParameterizedTest
    @MethodSource("types")
    void filtersAreExactInScansAndInSql(String type) {
        Map<Filter.Operator, Set<Integer>> passing = Map.of(
                Filter.Operator.IN, Set.of(0),
                Filter.Operator.NOT_EQUAL, Set.of(-1, 1),
                Filter.Operator.LESS, Set.of(-1),
                Filter.Operator.GREATER_OR_EQUAL, Set.of(0, 1));
        for (int index = 0; index < 3; index++) {
            int pivot = index;
            String literal = "CAST(" + value(type, index) + " AS " + type + ")";
            String text = NODE.rows("SELECT " + literal).get(0);
            passing.forEach((operator, signs) -> {
                List<String> expected = IntStream.range(0, 6)
                        .filter(id -> signs.contains(Integer.signum(id % 3 - pivot)))
                        .mapToObj(Integer::toString)
                        .toList();
                assertThat(scan("typed", Selection.of("id").where(Filter.of(type, operator, text))))
                        .as("%s %s", operator, text)
                        .containsExactlyInAnyOrderElementsOf(expected);
                assertThat(NODE.rows("SELECT id FROM typed WHERE \"%s\" %s (%s) ORDER BY id"
                                .formatted(type, Literals.operator(operator), literal)))
                        .as("%s %s", operator, literal)
                        .isEqualTo(expected);
            });
        }
    }

    @Test
    void aScanNeverSeesAnOverwrittenValue() {
        NODE.run("""
                CREATE TABLE states (id INT PRIMARY KEY, state VARCHAR);
                INSERT INTO states VALUES (1, 'open'), (2, 'open'), (3, NULL);
                CALL flush('states');
                INSERT INTO states VALUES (1, 'paid')""");
        assertThat(scan("states", Selection.of("STATE", "id").where(Filter.equal("State", "open"))))
                .containsExactly("open|2");
        assertThat(scan("states", Selection.ALL.where(Filter.of("state", Filter.Operator.IS_NULL))))
                .containsExactly("3|NULL");
        assertThatThrownBy(() -> scan("states", Selection.of("_op"))).hasMessageContaining("no column '_op'");
    }

    @Test
    void aSubscriptionGivesTheSnapshotAndThenItsChanges() {
        NODE.run(
                "CREATE TABLE followed (id INT PRIMARY KEY, n INT) WITH ('shards' = '1'); INSERT INTO followed VALUES (1, 1), (1, 2), (2, 0)");
        Selection selection =
                Selection.of("_op", "_offset", "id", "n").where(Filter.of("n", Filter.Operator.GREATER, 0));
        try (Subscription subscription =
                NODE.backend().reads().subscribe(NODE.table("followed"), Start.Named.SNAPSHOT, selection, true)) {
            NODE.run("INSERT INTO followed VALUES (3, 3)");
            assertThat(subscription.poll(Duration.ZERO)).isEqualTo(Subscription.Poll.BATCH);
            assertThat(SqlNode.rowsOf(subscription.batch())).containsExactly("upsert|NULL|1|2");
            assertThat(subscription.position()).isEmpty();
            assertThat(subscription.poll(Duration.ofMinutes(1))).isEqualTo(Subscription.Poll.BATCH);
            assertThat(SqlNode.rowsOf(subscription.batch())).containsExactly("upsert|3|3|3");
            assertThat(subscription.position().orElseThrow().offsets()).containsExactly(4L);
        }
    }

    private static String value(String type, int index) {
        return VALUES.get(type).split(", ", -1)[index];
    }

    private static List<String> scan(String table, Selection selection) {
        return SqlNode.drain(NODE.backend().reads().scan(NODE.table(table), selection, new Cancellation()));
    }
}
