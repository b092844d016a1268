package dev.forebay.gateway.flight;

import static dev.forebay.gateway.flight.TestServer.assertFails;
import static dev.forebay.gateway.flight.TestServer.awaitTrue;
import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.client.ForebayClient;
import dev.forebay.client.ReadPlans;
import dev.forebay.client.Row;
import dev.forebay.client.split.FileAccess;
import dev.forebay.model.batch.BatchStream;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.filter.Filter;
import dev.forebay.model.filter.Filter.Operator;
import dev.forebay.model.filter.Selection;
import dev.forebay.model.plan.Fetch;
import dev.forebay.model.plan.ReadPlan;
import dev.forebay.model.plan.ReadRequest;
import dev.forebay.model.plan.ShardRange;
import dev.forebay.model.plan.Split;
import dev.forebay.model.service.Cancellation;
import dev.forebay.model.service.ChangesToEnd;
import dev.forebay.model.service.Start;
import dev.forebay.model.service.Subscription;
import dev.forebay.model.table.Position;
import dev.forebay.model.table.TableDefinition;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ReadPlanTest {
    private static final String MANUAL = "'flush.interval' = '1d', 'shards' = '1'";
    private static final String ONE_GROUP = MANUAL + ", 'buckets' = '1'";

    /** Of a row's number {@code i}. */
    private static final List<String> SCALARS = List.of(
            "i % 3 = 0",
            "(i % 256 - 128)::TINYINT",
            "(i * 7 - 32768)::SMALLINT",
            "(i * 1001 - 70000)::INT",
            "i * -922337203685477",
            "['nan', '-inf', 'inf', '-0.0', '1.1', '3.4e38', i::VARCHAR][1 + i % 7]::FLOAT",
            "['nan', '-inf', '5e-324', '1e100', (i / 7)::VARCHAR][1 + i % 5]::DOUBLE",
            "(i % 19 / 10 - 0.9)::DECIMAL(1,1)",
            "(i * -1234567.891)::DECIMAL(18,3)",
            "((i - 300)::HUGEINT * 1234567890123456789012345)::DECIMAL(38,4)",
            "repeat('é😀', i % 4) || i % 300",
            "('[' || i || ']')::JSON",
            "('\\x00\\x5C\\xFFa ' || i)::BLOB",
            "md5(i::VARCHAR)::UUID",
            "DATE '0001-01-01' + (i * 360)::INT",
            "TIME '00:00:00' + to_microseconds(i * 8000500)",
            "TIMESTAMP '0001-01-01 00:00:00' + to_microseconds(i * 30000000000100)",
            "TIMESTAMPTZ '1969-12-31 23:59:59Z' + to_microseconds(i * 1000)");

    @RegisterExtension
    static final TestServer SERVER = new TestServer();

    private final ForebayClient client = SERVER.client();
    private final ReadPlans plans = client.plans();
    private final PlannedRows rows = new PlannedRows(client);

    @Test
    void theGuidesExampleReadsTheFilteredRows() {
        run(
                "CREATE TABLE gauges (id INT PRIMARY KEY, level DOUBLE)",
                "INSERT INTO gauges SELECT i, i FROM range(10) AS r(i)");
        int count = 0;
        ReadPlan plan = plans.plan(ReadRequest.snapshot(client.table("gauges"))
                .select(List.of("level"))
                .where(List.of(Filter.of("id", Operator.LESS, 3))));
        for (Split split : plan.splits()) {
            try (BatchStream batches = plans.read(split, FileAccess.LOCAL)) {
                while (batches.next()) {
                    count += batches.batch().getRowCount();
                }
            }
        }
        plans.release(plan.lease());
        assertThat(count).isEqualTo(3);
    }

    @Test
    void theOwnerDecodesAnAdoptedTableWhileThePinLasts() {
        run(
                "CREATE TABLE theirs (id INT, p INT, v VARCHAR, PRIMARY KEY (id, p)) PARTITIONED BY (p) WITH ("
                        + ONE_GROUP + ")",
                "INSERT INTO theirs SELECT i, i % 2, 'a' FROM range(50) AS r(i)",
                "CALL flush('theirs')",
                "CALL compact('theirs')",
                "UPDATE theirs SET v = 'b' WHERE id < 9");
        run("CALL adopt('adopted', '%s')"
                .formatted(SERVER.rows("CALL detach('theirs')").get(0).get(0)));
        ReadRequest request = snapshot("adopted");
        rows.assertSame(request, "SELECT * FROM adopted");
        ReadPlan plan = plans.plan(
                request.select(List.of()).where(List.of(Filter.equal("p", 1))).unordered());
        assertThat(plan.splits()).hasSize(1).allMatch(Split::needsLease);
        assertThat(rows.of(plan, FileAccess.LOCAL)).hasSize(25);
        assertThat(rows.of(plan.splits().get(0).where(List.of(Filter.equal("v", "b"))), FileAccess.LOCAL))
                .hasSize(4);

        plans.release(plan.lease());
        assertFails(ErrorCode.POSITION_EXPIRED, () -> rows.of(plan, FileAccess.LOCAL))
                .hasMessageContaining("lost its pin");
        run("CALL upgrade('adopted')", "DELETE FROM adopted WHERE id = 3");
        rows.assertSame(snapshot("adopted"), "SELECT * FROM adopted");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "PRIMARY KEY"})
    void aPurgeDoesNotWaitForALeaseAndItsSplitsSaySo(String key) {
        String name = "purged" + key.length();
        run(
                "CREATE TABLE %s (id INT %s, v INT) WITH (%s)".formatted(name, key, MANUAL),
                "INSERT INTO " + name + " VALUES (1, 1), (2, 2)");
        ReadPlan plan = plans.plan(snapshot(name).where(List.of(Filter.of("id", Operator.LESS, 3))));
        run("DELETE FROM " + name + " WHERE id = 1", "CALL purge('" + name + "')");
        assertThat(plans.renew(plan.lease())).isFalse();
        assertFails(ErrorCode.POSITION_EXPIRED, () -> rows.of(plan, FileAccess.LOCAL))
                .hasMessageContaining("purged");
    }

    @Test
    void aLeaseThatIsKeptAliveOutlastsOneThatIsNot() {
        run("CREATE TABLE renewed (id INT)");
        ReadRequest request = snapshot("renewed").withLease(Duration.ofSeconds(3));
        ReadPlan kept = plans.plan(request);
        plans.keepAlive(kept.lease());
        ReadPlan left = plans.plan(request);
        Instant over = Instant.now().plus(request.lease());
        awaitTrue(() -> Instant.now().isAfter(over));
        assertThat(plans.renew(left.lease())).isFalse();
        assertThat(plans.renew(kept.lease())).isTrue();
        plans.release(kept.lease());
    }

    @Test
    void everyTypeIsTheSameInMemoryInLogsAndInBaseFiles() {
        List<String> values = new ArrayList<>(SCALARS);
        SCALARS.stream()
                .filter(value -> !value.endsWith("JSON"))
                .forEach(value -> values.add("MAP {%1$s: [%1$s, NULL]}".formatted(value)));
        values.add("[[i, NULL], NULL, []][:i % 4]");
        values.add(
                "{'a b': CASE WHEN i % 2 = 0 THEN {'t': TIME '01:02:03.5', 'l': range(i % 3)} END, 'a_b': i::SMALLINT}");
        values.add("[{'m': MAP {'k': {'x': i}}}, NULL, {'m': NULL}, {'m': MAP {}}]");
        String select = IntStream.range(0, values.size())
                .mapToObj(n -> "CASE WHEN (i + %d) %% 11 > 0 THEN %s END AS \"c %d\"".formatted(n, values.get(n), n))
                .collect(Collectors.joining(", ", "SELECT i AS id, ", " FROM range(%s) AS r(i)"));
        String columns = client.query("DESCRIBE " + select.replace("%s", "1")).toList().stream()
                .map(column -> "\"%s\" %s"
                        .formatted(column.values().get(0), column.values().get(1)))
                .collect(Collectors.joining(", "));
        client.execute("CREATE TABLE typed (%s, PRIMARY KEY (id)) WITH (%s)".formatted(columns, ONE_GROUP));
        client.execute("INSERT INTO typed " + select.replace("%s", "0, 700"));
        run("CALL flush('typed')", "CALL compact('typed')");
        client.execute("INSERT INTO typed " + select.replace("%s", "600, 800"));
        run("CALL flush('typed')");
        client.execute("INSERT INTO typed " + select.replace("%s", "790, 810"));

        ReadRequest all = snapshot("typed");
        rows.assertSame(all, "SELECT * FROM typed");
        ReadPlan plan = plans.plan(all);
        assertThat(rows.of(plan, PlannedRows.NO_STORAGE)).isEqualTo(rows.of(plan, FileAccess.LOCAL));
        Row sample = client.get("typed", 25L).orElseThrow();
        for (int n = 0; n < SCALARS.size(); n++) {
            Object value = sample.values().get(n + 1);
            Filter filter = value == null
                    ? Filter.of("c " + n, Operator.IS_NULL)
                    : Filter.of("c " + n, Operator.GREATER_OR_EQUAL, value);
            PlannedRows.assertSameRows(
                    rows.of(plan.splits().get(0).where(List.of(filter)), FileAccess.LOCAL),
                    PlannedRows.lines(client.scan("typed", Selection.ALL.where(filter))),
                    filter.toString());
        }
    }

    @Test
    void aLargeBaseFileIsDividedAndEachNewerRowComesOnce() {
        run(
                "CREATE TABLE large (id BIGINT PRIMARY KEY, o INT, l INT[]) WITH ('ordering' = 'o', " + ONE_GROUP + ")",
                "INSERT INTO large SELECT i, 5, range(i % 3) FROM range(260000) AS r(i)",
                "CALL flush('large')",
                "CALL compact('large')");
        ReadRequest request = snapshot("large").withSplitBytes(1);
        assertThat(plans.plan(request).splits())
                .hasSizeGreaterThan(1)
                .allMatch(split -> split.kind() == Split.Kind.PLAIN);

        run(
                "INSERT INTO large SELECT i * 97, i % 10, [-1] FROM range(3000) AS r(i)",
                "DELETE FROM large WHERE id % 1000 = 1",
                "CALL flush('large')",
                "INSERT INTO large SELECT i * 291, 4 + i % 4, NULL FROM range(1000) AS r(i)");
        ReadPlan plan = plans.plan(request);
        assertThat(plan.splits()).hasSizeGreaterThan(1).allMatch(split -> split.kind() == Split.Kind.MERGED);
        assertThat(plan.statistics().rows())
                .isEqualTo(plans.statistics(request.table(), List.of()).rows());
        PlannedRows.assertSameRows(rows.of(plan, FileAccess.LOCAL), rows.of("SELECT * FROM large"), "all rows");
        rows.assertSameInPasses(
                request.select(List.of("id")).where(List.of(Filter.of("o", Operator.GREATER, 5))),
                150_000,
                "SELECT id FROM large WHERE o > 5");
        rows.assertSame(
                request.select(List.of("id")).where(List.of(Filter.of("o", Operator.NOT_EQUAL, 5))),
                "SELECT id FROM large WHERE o <> 5");
        assertThat(rows.of(plans.plan(request.select(List.of())), FileAccess.LOCAL))
                .hasSize((int) SERVER.count("large"));
    }

    @Test
    void aMergeKeepsWithinItsMemoryOrSaysWhyItCannot() {
        run(
                "CREATE TABLE wide (id VARCHAR PRIMARY KEY, o INT) WITH ('ordering' = 'o', " + ONE_GROUP + ")",
                "INSERT INTO wide SELECT repeat('k', 200) || i, 5 FROM range(3000) AS r(i)",
                "DELETE FROM wide WHERE id LIKE '%7'",
                "CALL flush('wide')",
                "CALL compact('wide')",
                "INSERT INTO wide SELECT repeat('k', 200) || i, i % 9 FROM range(1000, 4000) AS r(i)",
                "CALL flush('wide')",
                "INSERT INTO wide SELECT repeat('k', 200) || i * 3, i % 8 FROM range(1500) AS r(i)");
        rows.assertSameInPasses(snapshot("wide"), 200_000, "SELECT * FROM wide");

        run("INSERT INTO wide SELECT 'hot', i FROM range(200) AS r(i)");
        ReadPlan plan = plans.plan(
                snapshot("wide").where(List.of(Filter.equal("id", "hot"))).withMergeBytes(150));
        assertFails(ErrorCode.LIMIT_EXCEEDED, () -> rows.of(plan, FileAccess.LOCAL))
                .hasMessageContaining("flush and compact");
    }

    @Test
    void aFilterOnZeroFindsBothZeros() {
        run("CREATE TABLE zeros (d DOUBLE) WITH (" + MANUAL + ")", "INSERT INTO zeros VALUES ('-0.0'), (0), ('nan')");
        for (String step : List.of("SELECT 1", "CALL flush('zeros')")) {
            run(step);
            rows.assertSame(snapshot("zeros").where(List.of(Filter.equal("d", 0.0))), "FROM zeros WHERE d = 0");
        }
    }

    @Test
    void aTombstoneHidesALateRowAndCanBeAskedFor() {
        run(
                "CREATE TABLE buried (id INT PRIMARY KEY, o INT, v VARCHAR) WITH ('ordering' = 'o', " + ONE_GROUP + ")",
                "INSERT INTO buried VALUES (1, 5, 'a'), (2, 5, 'b'), (3, 5, 'c')",
                "DELETE FROM buried WHERE id < 3",
                "CALL flush('buried')",
                "CALL compact('buried')",
                "INSERT INTO buried VALUES (1, 4, 'late'), (2, 5, 'tie')");
        assertThat(rows.of(plans.plan(snapshot("buried").select(List.of("v"))), PlannedRows.NO_STORAGE))
                .containsExactly("{\"v\":\"c\"}", "{\"v\":\"tie\"}");
        assertThat(rows.of(plans.plan(snapshot("buried").withDeletes()), FileAccess.LOCAL))
                .containsExactly(
                        "{\"id\":3,\"o\":5,\"v\":\"c\",\"_op\":false}",
                        "{\"id\":1,\"o\":5,\"v\":null,\"_op\":true}",
                        "{\"id\":2,\"o\":5,\"v\":\"tie\",\"_op\":false}");
    }

    @Test
    void splitsOutliveARestartAndTheChangesGoOnFromThePlan() {
        run(
                "CREATE TABLE followed (id INT PRIMARY KEY, v INT) WITH ('flush.interval' = '1d', 'shards' = '2')",
                "INSERT INTO followed SELECT i, 0 FROM range(20) AS r(i)",
                "CALL savepoint('followed', 'first')",
                "INSERT INTO followed SELECT i, 1 FROM range(10, 30) AS r(i)");
        List<String> before = rows.of("SELECT * FROM followed");
        ReadPlan plan = plans.plan(snapshot("followed"));
        List<String> read = rows.of(plan, FileAccess.LOCAL);
        run(
                "INSERT INTO followed SELECT i, 2 FROM range(40) AS r(i)",
                "CALL flush('followed')",
                "CALL compact('followed')");
        SERVER.restart();
        awaitTrue(() -> canReach("followed"));

        assertThat(plans.renew(plan.lease())).isFalse();
        assertThat(plan.splits().stream().flatMap(split -> rows.of(serialized(split), FileAccess.LOCAL).stream()))
                .containsExactlyElementsOf(read)
                .containsExactlyInAnyOrderElementsOf(before);
        ReadRequest now = snapshot("followed");
        assertThat(rows.of(plans.plan(now.at(new ReadRequest.AtPosition(plan.position()))), FileAccess.LOCAL))
                .containsExactlyInAnyOrderElementsOf(before);
        rows.assertSame(
                now.at(new ReadRequest.AtSavepoint("first")), "SELECT * FROM followed AT (SAVEPOINT => 'first')");
        rows.assertSame(
                ReadRequest.changes(now.table(), new Start.At(plan.position()), Start.Named.LATEST),
                "SELECT * FROM followed$changes WHERE v = 2");
    }

    @Test
    void eachShardIsReadOverItsOwnRange() {
        run("CREATE TABLE ranged (id INT PRIMARY KEY) WITH ('shards' = '4')", "INSERT INTO ranged FROM range(100)");
        TableDefinition table = client.table("ranged");
        Instant between = Instant.now();
        Position end = plans.position(table, Start.Named.LATEST);
        assertThat(end.total()).isEqualTo(100);
        assertThat(plans.position(table, Start.Named.EARLIEST)).isEqualTo(Position.origin(table));
        assertThat(plans.position(table, new Start.Since(between.plusSeconds(600))))
                .isEqualTo(end);
        List<ShardRange> ranges =
                List.of(new ShardRange(0, 2, 5), new ShardRange(2, 7, end.offset(2) + 3), new ShardRange(3, 4, 4));

        try (Subscription changes = plans.subscribe(table, ranges, Selection.of("id"))) {
            run("INSERT INTO ranged FROM range(100, 200)");
            assertThat(PlannedRows.lines(new ChangesToEnd(changes)))
                    .containsExactlyInAnyOrderElementsOf(rows.of(
                            "SELECT id FROM ranged$changes WHERE (_shard = 0 AND _offset BETWEEN 2 AND 4) OR (_shard = 2 AND _offset BETWEEN 7 AND %d)"
                                    .formatted(end.offset(2) + 2)));
            assertThat(changes.position().orElseThrow().offset(2)).isEqualTo(end.offset(2) + 3);
        }
        assertThat(plans.position(table, new Start.Since(between))).isEqualTo(end);
        assertFails(
                        ErrorCode.INVALID_ARGUMENT,
                        () -> plans.subscribe(table, List.of(new ShardRange(4, 0, 1)), Selection.ALL))
                .hasMessageContaining("4 shards");
    }

    @Test
    void aLeaseKeepsReplacedFilesAndALostOneIsAnError() {
        run(
                "CREATE TABLE leased (id INT PRIMARY KEY, v INT) WITH ('history.retention' = '1s', " + ONE_GROUP + ")",
                "INSERT INTO leased VALUES (1, 1)",
                "CALL flush('leased')");
        ReadPlan kept = plans.plan(snapshot("leased"));
        ReadPlan brief = plans.plan(snapshot("leased").withLease(Duration.ofMillis(1)));
        run("INSERT INTO leased VALUES (1, 2)", "CALL flush('leased')", "CALL compact('leased')");
        Instant pastRetention = Instant.now().plusSeconds(1);
        awaitTrue(() -> Instant.now().isAfter(pastRetention));
        run("CALL clean('leased')");

        assertThat(plans.renew(brief.lease())).isFalse();
        assertThat(plans.renew(kept.lease())).isTrue();
        assertThat(rows.of(kept, FileAccess.LOCAL)).containsExactly("{\"id\":1,\"v\":1}");
        plans.release(kept.lease());
        Path log = Path.of(kept.splits().get(0).sources().logs().get(0).location());
        awaitTrue(() -> {
            run("CALL clean('leased')");
            return !Files.exists(log);
        });
        assertFails(ErrorCode.POSITION_EXPIRED, () -> rows.of(kept, FileAccess.LOCAL))
                .hasMessageContaining("lost its pin");
    }

    @Test
    void whatCannotBePlannedOrReadIsRefusedByName() throws IOException {
        run(
                "CREATE TABLE refused (id INT) WITH (" + MANUAL + ")",
                "INSERT INTO refused VALUES (1)",
                "CALL flush('refused')");
        ReadRequest request = snapshot("refused");
        Split split = plans.plan(request).splits().get(0);
        assertFails(ErrorCode.INVALID_ARGUMENT, () -> plans.plan(request.select(List.of("none"))))
                .hasMessageContaining("'none'");
        assertFails(ErrorCode.NOT_FOUND, () -> plans.plan(request.at(new ReadRequest.AtSavepoint("none"))))
                .hasMessageContaining("no savepoint 'none'");
        assertFails(
                        ErrorCode.INVALID_ARGUMENT,
                        () -> plans.plan(request.at(new ReadRequest.AtPosition(
                                Position.of(request.table().id(), 9)))))
                .hasMessageContaining("is past");
        assertFails(ErrorCode.INVALID_ARGUMENT, () -> Split.fromBytes(new byte[] {1}))
                .hasMessageContaining("not a split");

        Path file = Path.of(split.base().orElseThrow().file().location());
        for (String other : List.of("../other/" + file.getFileName(), ".hoodie/hoodie.properties")) {
            Fetch fetch = new Fetch.OfBytes(file.resolveSibling(other).toString(), 0, 1);
            assertFails(
                            ErrorCode.FORBIDDEN,
                            () -> SERVER.node().plans().fetch(request.table(), fetch, new Cancellation()))
                    .hasMessageContaining("not a data file");
        }
        Files.write(file, new byte[(int) Files.size(file)]);
        assertFails(ErrorCode.CORRUPT_DATA, () -> rows.of(split, FileAccess.LOCAL))
                .hasMessageContaining(file.toString());
        run("ALTER TABLE refused ADD COLUMN more INT");
        assertFails(ErrorCode.CONFLICT, () -> plans.plan(request)).hasMessageContaining("columns of table");
    }

    private boolean canReach(String table) {
        try {
            return client.findTable(table).isPresent();
        } catch (ForebayException notYet) {
            return false;
        }
    }

    private static Split serialized(Split split) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
            out.writeObject(split);
            out.flush();
            return (Split) new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject();
        } catch (IOException | ClassNotFoundException failure) {
            throw new AssertionError(failure);
        }
    }

    private ReadRequest snapshot(String table) {
        return ReadRequest.snapshot(client.table(table));
    }

    private void run(String... statements) {
        Stream.of(statements).forEach(client::execute);
    }
}
