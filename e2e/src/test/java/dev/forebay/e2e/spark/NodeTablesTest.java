package dev.forebay.e2e.spark;

import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.model.batch.BatchStream;
import dev.forebay.model.batch.JsonRows;
import dev.forebay.model.service.Cancellation;
import dev.forebay.node.Node;
import dev.forebay.node.NodeSettings;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** What a user writes through a node, stock Spark reads from the warehouse after a flush and after a compaction. */
@Tag("slow")
@ExtendWith(StockSpark.Shared.class)
class NodeTablesTest {
    private StockSpark spark;
    private NodeSettings settings;
    private Node node;

    @BeforeEach
    void open(StockSpark shared, @TempDir Path data) {
        spark = shared;
        settings = NodeSettings.in(data);
        node = Node.open(settings);
    }

    @AfterEach
    void close() {
        node.close();
    }

    @Test
    void upsertsDeletesAndLateRows() {
        String totals = "SELECT count(*), sum(id), sum(amount), sum(version) FROM ";
        sql("CREATE TABLE t (id BIGINT, day DATE, amount DECIMAL(12,2), version BIGINT, PRIMARY KEY (id, day))"
                + " PARTITIONED BY (day) WITH ('ordering' = 'version', 'buckets' = '2')");
        sql("INSERT INTO t SELECT i, DATE '2024-01-01' + (i % 2)::INT, i / 4, 10 FROM range(20000) r(i)");
        sql("CALL flush('t')");
        sql("UPDATE t SET amount = amount + 1 WHERE id % 3 = 0");
        sql("DELETE FROM t WHERE id % 5 = 0");
        sql("CALL flush('t')");
        List<String> expected = sql(totals + "t");
        assertThat(expected.get(0)).startsWith("16000|");
        assertThat(stock(totals + "lake")).isEqualTo(expected);

        sql("CALL compact('t')");
        sql("INSERT INTO t SELECT i, DATE '2024-01-01' + (i % 2)::INT, 0, 9 FROM range(20000) r(i)");
        sql("CALL flush('t')");
        assertThat(sql(totals + "t")).isEqualTo(expected);
        assertThat(stock(totals + "lake")).isEqualTo(expected);
    }

    @Test
    void anAppendTableWithOddNames() {
        sql("CREATE TABLE t (\"Order No\" INT, \"größe\" VARCHAR, \"at\" TIME) PARTITIONED BY (\"größe\")");
        sql("INSERT INTO t VALUES (1, 'a/é', '09:30:00.5'), (1, 'a/é', '09:30:00.5'), (2, NULL, NULL)");
        sql("CALL flush('t')");

        assertThat(stock("SELECT Order_No, gr__e, `at` FROM lake"))
                .containsExactlyInAnyOrderElementsOf(sql("SELECT * FROM t"))
                .containsExactlyInAnyOrder("1|a/é|09:30:00.5", "1|a/é|09:30:00.5", "2|null|null");
    }

    /** Spark reads flat base files with its vectorized reader, which checks each run against the length of its page. */
    @Test
    void smallBaseFilesWithScatteredNullsAndRepeatedValues() {
        for (String key : List.of("", "PRIMARY KEY")) {
            sql("DROP TABLE IF EXISTS t");
            sql("CREATE TABLE t (id INT %s, n INT, s VARCHAR) WITH ('shards' = '1')".formatted(key));
            sql("INSERT INTO t SELECT i, if(i % 3 = 1, NULL, i), 'v' || (i % 2) FROM range(60) r(i)");
            sql("CALL flush('t')");
            sql("CALL compact('t')");

            assertThat(stock("SELECT count(n), sum(n), count_if(s = concat('v', id % 2)) FROM lake"))
                    .containsExactly("40|1180|60");
        }
    }

    private List<String> stock(String query) {
        return spark.open(settings.warehouse().resolve("default/t").toString()).sql(query);
    }

    private List<String> sql(String statement) {
        return sql(node, statement);
    }

    /** The rows as {@link StockSpark#sql} gives them. */
    static List<String> sql(Node node, String statement) {
        List<String> rows = new ArrayList<>();
        try (BatchStream result = node.statements().execute(statement, new Cancellation())) {
            JsonRows cells = new JsonRows(result.batch());
            int columns = result.batch().getFieldVectors().size();
            while (result.next()) {
                IntStream.range(0, result.batch().getRowCount())
                        .forEach(row -> rows.add(IntStream.range(0, columns)
                                .mapToObj(column -> String.valueOf(cells.text(column, row)))
                                .collect(Collectors.joining("|"))));
            }
        }
        return rows;
    }
}
