package dev.forebay.bench;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.forebay.bench.measure.Figures;
import dev.forebay.bench.rows.Digest;
import dev.forebay.bench.rows.StandardRows;
import dev.forebay.client.Row;
import dev.forebay.model.batch.Allocators;
import dev.forebay.model.batch.ArrowSchemas;
import dev.forebay.model.table.ColumnType;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.types.pojo.Schema;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BenchTest {
    private static final Path HOME = Path.of(System.getProperty("forebay.root"));

    private final ByteArrayOutputStream out = new ByteArrayOutputStream();
    private final ByteArrayOutputStream log = new ByteArrayOutputStream();

    @Test
    @Tag("slow")
    @Timeout(value = 15, unit = TimeUnit.MINUTES)
    void workloadsRunAndCheckTheirRows(@TempDir Path scratch) throws IOException {
        List<JsonNode> lines = runBriefly(scratch, "upsert", "latency", "group-by", "changelog");

        assertThat(lines)
                .extracting(BenchTest::title)
                .containsExactly(
                        "upsert fluss",
                        "upsert paimon",
                        "upsert hudi",
                        "latency limit",
                        "group-by duckdb",
                        "changelog fluss");
        assertThat(lines.subList(0, 3))
                .allSatisfy(line -> assertThat(
                                line.at("/their_figures/rows_checked").asLong())
                        .isBetween(900L, 10_000L));
        assertThat(lines.get(3).at("/our_figures/rows_checked").asLong()).isEqualTo(100_000);
        assertThat(List.of("our_figures", "their_figures"))
                .map(lines.get(5)::get)
                .allSatisfy(side -> assertThat(side.get("changes_checked").asLong())
                        .isEqualTo(2 * side.get("rows").asLong()
                                - side.get("rows_checked").asLong()));
    }

    /** Each workload of a cluster starts three JVMs, so one stands for them all. Those with Spark or Kafka would run Maven. */
    @Test
    @EnabledIfSystemProperty(named = "forebay.workloads", matches = "more")
    @Timeout(value = 15, unit = TimeUnit.MINUTES)
    void longerWorkloadsRunAndCheckTheirRows(@TempDir Path scratch) throws IOException {
        List<JsonNode> lines =
                runBriefly(scratch, "index", "start", "memory", "compaction", "ageing", "idle-tables", "failover");

        assertThat(lines)
                .extracting(BenchTest::title)
                .containsExactly(
                        "index scan",
                        "index scan-with-logs",
                        "index scan-beside-bloom",
                        "start limit",
                        "start limit",
                        "memory limit",
                        "compaction hudi",
                        "ageing earlier",
                        "ageing earlier",
                        "ageing earlier",
                        "ageing earlier",
                        "ageing earlier",
                        "ageing earlier",
                        "idle-tables limit",
                        "failover limit",
                        "failover limit");
        assertThat(lines.get(5).at("/our_figures/rows_checked").asLong()).isEqualTo(80_000);
    }

    @ParameterizedTest
    @CsvSource({
        "sort, not a workload",
        "--seconds, needs a value",
        "--keys 5, from 1000",
        "--format xml, table or jsonl",
        "upsert --page no/such.md, file that exists",
        "upsert --scratch pom.xml, must be a folder"
    })
    void badUsageIsExplained(String arguments, String message) {
        assertThat(run(arguments.split(" "))).isEqualTo(2);
        assertThat(log.toString(UTF_8)).contains(message, "Usage: bin/bench");
    }

    @Test
    void batchesHoldTheRowsThatTheChecksExpectAndOneWrongByteShows() {
        Schema schema = new Schema(List.of(
                ArrowSchemas.field("id", ColumnType.Scalar.BIGINT),
                ArrowSchemas.field("version", ColumnType.Scalar.BIGINT),
                ArrowSchemas.field("quantity", ColumnType.Scalar.INTEGER),
                ArrowSchemas.field("amount", ColumnType.Scalar.DOUBLE),
                ArrowSchemas.field("created", ColumnType.Scalar.TIMESTAMPTZ),
                ArrowSchemas.field("region", ColumnType.Scalar.VARCHAR),
                ArrowSchemas.field("token", ColumnType.Scalar.VARCHAR),
                ArrowSchemas.field("note", ColumnType.Scalar.VARCHAR)));
        StandardRows rows = new StandardRows(1000);
        try (BufferAllocator allocator = Allocators.root();
                VectorSchemaRoot batch = VectorSchemaRoot.create(schema, allocator)) {
            StandardRows.shape(batch, 101);
            rows.fill(batch, 0);
            assertThat(Row.listOf(batch).get(100).values()).containsExactly(rows.values(100));
            assertThat(Digest.of(batch).verify(rows.digestOfAll(101))).isEqualTo(101);

            batch.getVector("note").getDataBuffer().setByte(500, '!');
            assertThatThrownBy(() -> Digest.of(batch).verify(rows.digestOfAll(101)))
                    .hasMessageStartingWith("Wrong rows");
        }
    }

    @Test
    void aRatioIsAboveOneWhereForebayIsBetter() {
        assertThat(lineOf(Workload.UPSERT, Comparison.ofRate(rate(3), "peer", rate(2), 10))
                        .toText())
                .startsWith("upsert: ratio 1.50, target 10.00, MISSED");
        assertThat(lineOf(Workload.GROUP_BY, Comparison.ofTime("rows_per_s", "ms", rate(3), "peer", rate(2), 1.5))
                        .toText())
                .startsWith("group-by: ratio 0.67, target 0.67, met");
        assertThat(Comparison.ofLimit("rows_per_s", "s", rate(2), 3).ratio()).isEqualTo(1.5);
    }

    @Test
    void severalRunsGiveEachSidesMedianAndSpread() {
        JsonNode line = lineOf(
                        Workload.UPSERT,
                        Comparison.ofRate(rate(90), "peer", rate(20), 3),
                        Comparison.ofRate(rate(60), "peer", rate(10), 3),
                        Comparison.ofRate(rate(50), "peer", rate(40), 3))
                .toJson();

        assertThat(line.path("ratio").asDouble()).isEqualTo(3);
        assertThat(line.path("our_spread")).hasToString("[50.0,90.0]");
        assertThat(line.path("their_spread")).hasToString("[10.0,40.0]");
    }

    @Test
    void aPageKeepsItsTextAndTheRowsOfOtherWorkloads(@TempDir Path folder) throws IOException {
        Path file = Files.writeString(folder.resolve("speed.md"), "# Speed\n");
        Page page = new Page(file);
        page.update(List.of(lineOf(
                Workload.APPEND,
                Comparison.ofRate(rate(1_234_567), "kafka", rate(1_000_000), 0).about("Appends"))));
        page.update(List.of(lineOf(Workload.UPSERT, Comparison.ofRate(rate(9), "fluss", rate(1), 3))));
        Files.writeString(file, "\nThe method.\n", StandardOpenOption.APPEND);

        page.update(List.of(lineOf(Workload.UPSERT, Comparison.ofRate(rate(2), "fluss", rate(1), 3))));

        assertThat(Files.readAllLines(file))
                .startsWith("# Speed")
                .endsWith(
                        "|---|---|---|---|---|---|---|",
                        "| `upsert` | Rows | fluss | 2 rows/s (one run) | 1 rows/s (one run) | **2, missed** | 3 |",
                        "| `append` | Appends | kafka | 1,230,000 rows/s (one run) | 1,000,000 rows/s (one run) | 1.23 | None |",
                        "",
                        "The method.");
        assertThat(folder.resolve("images/speed.svg"))
                .content()
                .contains(">Rows, beside fluss<", ">Appends, beside kafka<", ">1.23<");
    }

    @Test
    void aPageWithAStrangeRowIsRefusedBeforeAnythingRuns(@TempDir Path folder) throws IOException {
        Path file = Files.writeString(folder.resolve("speed.md"), "");
        new Page(file).update(List.of(lineOf(Workload.UPSERT, Comparison.ofRate(rate(2), "fluss", rate(1), 3))));
        Files.writeString(file, Files.readString(file).replace("upsert", "sort"));

        assertThat(run("upsert", "--page", file.toString())).isEqualTo(2);
        assertThat(log.toString(UTF_8)).contains("'sort' is not a workload").doesNotContain("running");
    }

    @Test
    void missingProgramsAreNamed(@TempDir Path folder) throws IOException {
        assertThat(Files.createFile(folder.resolve("node")).toFile().setExecutable(true))
                .isTrue();

        assertThat(Workload.LIVE_QUERIES.missingPrograms(folder.toString())).containsExactly("npm");
        assertThat(Workload.UPSERT.missingPrograms("")).isEmpty();
    }

    private static ObjectNode rate(int rowsPerSecond) {
        return Figures.create().put("rows_per_s", rowsPerSecond);
    }

    private static Line lineOf(Workload workload, Comparison... runs) {
        return Line.of(workload, Stream.of(runs).map(List::of).toList()).get(0);
    }

    private List<JsonNode> runBriefly(Path scratch, String... workloads) throws IOException {
        List<String> arguments = new ArrayList<>(
                List.of("--seconds", "1", "--keys", "10000", "--format", "jsonl", "--scratch", scratch.toString()));
        arguments.addAll(List.of(workloads));
        int status = run(arguments.toArray(String[]::new));

        assertThat(status).as(log.toString(UTF_8)).isZero();
        assertThat(scratch).isEmptyDirectory();
        List<JsonNode> lines = new ObjectMapper()
                .readerFor(JsonNode.class)
                .<JsonNode>readValues(out.toByteArray())
                .readAll();
        for (JsonNode line : lines) {
            assertThat(List.of("ours", "theirs", "ratio", "target"))
                    .allMatch(name -> line.path(name).isNumber());
            assertThat(line.path("unit").asText()).isNotEmpty();
        }
        return lines;
    }

    private static String title(JsonNode line) {
        return line.path("workload").asText() + " " + line.path("peer").asText();
    }

    private int run(String... arguments) {
        return Bench.run(
                HOME, List.of(arguments), new PrintStream(out, true, UTF_8), new PrintStream(log, true, UTF_8));
    }
}
