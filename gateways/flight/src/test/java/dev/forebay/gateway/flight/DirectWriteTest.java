package dev.forebay.gateway.flight;

import static dev.forebay.gateway.flight.TestServer.assertFails;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.forebay.client.DirectWrite;
import dev.forebay.client.DirectWriter;
import dev.forebay.client.DirectWrites;
import dev.forebay.client.FolderAccess;
import dev.forebay.client.ForebayClient;
import dev.forebay.model.direct.Effect;
import dev.forebay.model.direct.Epoch;
import dev.forebay.model.direct.StagedFile;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.filter.Filter;
import dev.forebay.model.segment.SegmentFormat;
import dev.forebay.model.table.Position;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.LocalTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Direct writes through the Java client, before one node. */
class DirectWriteTest {
    private static final FolderAccess NO_STORAGE = location -> Optional.empty();
    private static final Effect ADD = new Effect.Add();
    private static final String KEYED = "(k INT, p VARCHAR, v VARCHAR, PRIMARY KEY (k, p)) PARTITIONED BY (p)";
    private static final String APPEND = "(k INT, p VARCHAR, v VARCHAR) PARTITIONED BY (p)";

    @RegisterExtension
    static final TestServer SERVER = new TestServer();

    private final ForebayClient client = SERVER.client();
    private final DirectWrites writes = client.directWrites();

    @Test
    void theGuidesExampleStoresItsRows() {
        client.execute("CREATE TABLE visits (id BIGINT, page VARCHAR)");
        try (VectorSchemaRoot batch = DirectRows.batch(client, client.table("visits"), List.of(row(1L, "home")))) {
            DirectWrites direct = client.directWrites();
            DirectWrite write = direct.begin(client.table("visits"));

            // In each task, which is sent the write:
            DirectWriter task = direct.writer(write, FolderAccess.LOCAL);
            task.add(batch);
            List<StagedFile> files = task.finish();

            // Where the tasks' files are gathered:
            direct.commit(write, files, new Effect.Add());
        }

        assertThat(text("visits")).containsExactly("1|home");
    }

    @Test
    void onlyTheNamedFilesCountAndOnlyOnce() throws IOException {
        DirectWrite write = begin("attempts", KEYED);
        List<StagedFile> files = new ArrayList<>(task(write, row(1, "a", "first"), row(2, "a", "x"), row(3, "b", "y")));
        task(write, row(1, "a", "speculative"), row(9, "a", "speculative"));
        files.addAll(
                DirectRows.write(client, write, NO_STORAGE, List.of(row(1, "a", "uploaded"), delete(2, "a", null))));
        DirectWriter late = writes.writer(write, FolderAccess.LOCAL);
        try (VectorSchemaRoot batch = DirectRows.batch(client, write.table(), List.of(row(7, "a", "late")))) {
            late.add(batch);
        }
        assertThat(text("attempts")).isEmpty();

        SERVER.restart();
        writes.commit(write, files, ADD);
        client.execute("DELETE FROM attempts WHERE k = 3");
        SERVER.restart();
        writes.commit(write, files, ADD);

        assertFails(ErrorCode.ABORTED, late::finish).hasMessageContaining("has ended");
        assertThat(text("attempts")).containsExactly("1|a|uploaded");
        assertThat(SERVER.count("\"attempts$changes\"")).isEqualTo(6);
        assertThat(filesIn("attempts", "direct")).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {KEYED, APPEND})
    void largeFilesBecomeSegmentsAsTheyAre(String columns) throws IOException {
        String table = columns.equals(KEYED) ? "large_keyed" : "large_append";
        DirectWrite write = begin(table, columns);
        Random random = new Random(1);
        DirectWriter writer = writes.writer(write, FolderAccess.LOCAL);
        for (int from = 0; from < 4800; from += 400) {
            List<DirectRows.Change> rows = IntStream.range(from, from + 400)
                    .mapToObj(k -> row(k, "p" + k % 2, noise(random)))
                    .toList();
            try (VectorSchemaRoot batch = DirectRows.batch(client, write.table(), rows)) {
                writer.add(batch);
            }
        }
        List<StagedFile> files = new ArrayList<>(writer.finish());
        List<String> large = files.stream()
                .filter(file -> file.bytes() > 1 << 20)
                .map(file -> SegmentFormat.fileName(file.shard(), file.id()))
                .toList();
        files.addAll(task(write, row(0, "p0", "last")));

        writes.commit(write, files, ADD);

        assertThat(filesIn(table, "changes"))
                .extracting(file -> file.getFileName().toString())
                .containsAll(large);
        assertThat(large).hasSizeGreaterThan(1);
        SERVER.restart();
        client.execute("CALL flush('" + table + "')");
        assertThat(text("(SELECT count(*), count(DISTINCT k), count(*) FILTER (v = 'last'), max(length(v)) FROM "
                        + table + ")"))
                .containsExactly((columns.equals(KEYED) ? "4800" : "4801") + "|4800|1|10000");
    }

    @Test
    void aFileThatAFailedAttemptHasMovedIsStillCommitted() throws IOException {
        DirectWrite write = begin("half_moved", APPEND);
        List<StagedFile> files = task(write, row(1, "a", "x"));
        Path staged = stagedFile("half_moved");
        Path segments =
                staged.getParent().resolveSibling("changes-" + write.table().id());
        Files.move(
                staged,
                Files.createDirectories(segments)
                        .resolve(SegmentFormat.fileName(
                                files.get(0).shard(), files.get(0).id())));

        writes.commit(write, files, ADD);
        SERVER.node().checkpoint();

        assertThat(text("half_moved")).containsExactly("1|a|x");
    }

    @ParameterizedTest
    @ValueSource(strings = {KEYED, APPEND})
    void anOverwriteKeepsWhatWasWrittenWhileItRan(String columns) {
        String table = columns.equals(KEYED) ? "over_keyed" : "over_append";
        client.execute("CREATE TABLE %s %s".formatted(table, columns));
        client.execute(
                "INSERT INTO " + table + " VALUES (1, 'a', 'old'), (2, 'b', 'old'), (3, 'c', 'old'), (4, 'd', 'old')");
        DirectWrite dynamic = writes.begin(client.table(table));
        DirectWrite rival = writes.begin(client.table(table));
        client.execute("INSERT INTO " + table + " VALUES (5, 'a', 'later'), (6, 'b', 'later')");
        List<StagedFile> files = task(dynamic, row(7, "a", "new"));

        writes.commit(dynamic, files, new Effect.ReplaceWritten(dynamic.position()));
        writes.commit(dynamic, files, new Effect.ReplaceWritten(dynamic.position()));

        assertFails(
                        ErrorCode.CONFLICT,
                        () -> writes.commit(
                                rival, task(rival, row(8, "a", "rival")), new Effect.ReplaceWritten(rival.position())))
                .hasMessageContaining("replaced the same partitions");
        assertThat(text(table)).containsExactly("2|b|old", "3|c|old", "4|d|old", "5|a|later", "6|b|later", "7|a|new");

        replace(table, List.of(Filter.of("p", Filter.Operator.GREATER, "b")), row(8, "c", "new"), row(9, "a", "added"));
        replace(table, List.of(Filter.equal("p", "none")), row(0, "b", "added"));
        client.execute("CALL flush('" + table + "')");
        assertThat(text(table))
                .containsExactly("0|b|added", "2|b|old", "5|a|later", "6|b|later", "7|a|new", "8|c|new", "9|a|added");

        replace(table, List.of());
        assertThat(text(table)).isEmpty();
        assertFails(ErrorCode.UNSUPPORTED, () -> replace(table, List.of(Filter.equal("v", "x"))))
                .hasMessageContaining("'v' is no partition column");
    }

    @Test
    void theRepeatOfAnOverwriteThatChangedNothingTakesNoLaterRow() {
        DirectWrite write = begin("idle", APPEND);
        Effect all = new Effect.ReplaceMatching(List.of(), write.position());
        writes.commit(write, List.of(), all);
        client.execute("INSERT INTO idle VALUES (1, NULL, 'x'), (2, '', 'y')");

        writes.commit(write, List.of(), all);

        assertThat(SERVER.count("\"idle$changes\"")).isEqualTo(2);
        assertFails(ErrorCode.UNSUPPORTED, () -> replace("idle", List.of(Filter.of("p", Filter.Operator.LESS, "a"))))
                .hasMessageContaining("does not tell whether all its rows pass");
    }

    @Test
    void aRevisionYieldsToLaterWritesAndRefusesToUndoAnotherStatement() {
        client.execute("CREATE TABLE revised " + KEYED);
        client.execute("INSERT INTO revised VALUES (1, 'a', 'old'), (2, 'a', 'old'), (3, 'a', 'old')");
        DirectWrite first = writes.begin(client.table("revised"));
        DirectWrite second = writes.begin(client.table("revised"));
        DirectWrite apart = writes.begin(client.table("revised"));
        client.execute("INSERT INTO revised VALUES (2, 'a', 'later'), (4, 'a', 'later')");

        writes.commit(
                first,
                task(first, row(1, "a", "new"), row(2, "a", "new"), delete(3, "a", null)),
                new Effect.Revise(first.position()));
        writes.commit(apart, task(apart, row(5, "a", "new")), new Effect.Revise(apart.position()));

        assertFails(
                        ErrorCode.CONFLICT,
                        () -> writes.commit(
                                second, task(second, row(1, "a", "lost")), new Effect.Revise(second.position())))
                .hasMessageContaining("another UPDATE, DELETE or MERGE");
        assertThat(text("revised")).containsExactly("1|a|new", "2|a|later", "4|a|later", "5|a|new");
        assertThat(SERVER.count("\"revised$changes\" WHERE k = 4")).isEqualTo(1);
    }

    @Test
    void aRevisionOfAnAppendTableTakesOneEqualRowForEachDelete() {
        client.execute("CREATE TABLE twins (k INT, f DOUBLE, l VARCHAR[], m MAP(INT, TIME))");
        client.execute(
                "INSERT INTO twins VALUES (1, 0, ['a', NULL], MAP {1: '10:00'}), (1, 0, ['a', NULL], MAP {1: '10:00'}), (2, 'NaN', NULL, NULL), (3, 1, [], NULL)");
        DirectWrite write = writes.begin(client.table("twins"));
        DirectWrite stale = writes.begin(client.table("twins"));
        DirectRows.Change twin = delete(1, 0.0, Arrays.asList("a", null), Map.of(1, LocalTime.of(10, 0)));
        DirectRows.Change nan = delete(2, Double.NaN, null, null);

        writes.commit(write, task(write, twin, nan, row(4, 2.0, null, null)), new Effect.Revise(write.position()));

        List<StagedFile> again = task(stale, twin, nan);
        assertFails(ErrorCode.CONFLICT, () -> writes.commit(stale, again, new Effect.Revise(stale.position())))
                .hasMessageContaining("no longer in table");
        assertFails(ErrorCode.UNSUPPORTED, () -> writes.commit(stale, again, ADD))
                .hasMessageContaining("PRIMARY KEY");
        assertThat(text("(SELECT k FROM twins)")).containsExactly("1", "3", "4");
        assertThat(text("(SELECT k FROM \"twins$changes\" WHERE _op = 'delete')"))
                .containsExactly("1", "2");
    }

    @Test
    void aStreamsEpochIsStoredOnceWhicheverWriteBringsIt() {
        client.execute("CREATE TABLE epochs " + APPEND);
        for (int epoch : List.of(0, 0, 3, -1, 3, 2, 4)) {
            if (epoch < 0) {
                SERVER.node().checkpoint();
                SERVER.restart();
            } else {
                DirectWrite write = writes.begin(client.table("epochs"));
                writes.commit(write, task(write, row(epoch, "a", "x")), ADD, new Epoch("stream", epoch));
            }
        }

        assertThat(text("(SELECT k FROM epochs)")).containsExactly("0", "3", "4");
    }

    @Test
    void rowsFollowTheirColumnsThroughAnAlteration() {
        DirectWrite write = begin("altered", KEYED);
        DirectWrite overwrite = writes.begin(write.table());
        client.execute("ALTER TABLE altered RENAME COLUMN v TO w");
        client.execute("ALTER TABLE altered ADD COLUMN v INT");

        writes.commit(write, task(write, row(1, "a", "x")), ADD);

        assertFails(
                        ErrorCode.CONFLICT,
                        () -> writes.commit(
                                overwrite, List.of(), new Effect.ReplaceMatching(List.of(), overwrite.position())))
                .hasMessageContaining("columns");
        assertThat(text("altered")).containsExactly("1|a|x|null");
    }

    @Test
    void abortedAndExpiredWritesLeaveNothing() throws IOException {
        DirectWrite aborted = begin("abandoned", APPEND);
        DirectWrite open = writes.begin(aborted.table());
        List<StagedFile> ofOpen = task(open, row(1, "a", "x"));
        List<StagedFile> files = task(aborted, row(2, "a", "x"));
        writes.abort(aborted);
        assertFails(ErrorCode.ABORTED, () -> writes.commit(aborted, files, ADD)).hasMessageContaining("aborted");
        task(writes.begin(aborted.table(), Duration.ofSeconds(1)), row(3, "a", "x"));

        TestServer.awaitTrue(() -> {
            client.execute("CALL clean('abandoned')");
            return filesIn("abandoned", "direct").size() == 2;
        });

        writes.commit(open, ofOpen, ADD);
        assertThat(text("abandoned")).containsExactly("1|a|x");
    }

    @Test
    void aTaskRefusesWhatNoFlushCouldWrite() {
        DirectWrite write = begin("ruled", "(k INT PRIMARY KEY, seq INT, doc JSON) WITH ('ordering' = 'seq')");
        assertFails(ErrorCode.INVALID_ROW, () -> task(write, row(null, 1, "{}")))
                .hasMessageContaining("'k'");
        assertFails(ErrorCode.UNSUPPORTED, () -> task(write, delete(1, null, null)))
                .hasMessageContaining("'seq'");
        try (VectorSchemaRoot batch = DirectRows.batch(client, write.table(), List.of(row(1, 1, "{}")))) {
            ((VarCharVector) batch.getVector(2)).getDataBuffer().setByte(1, '{');
            assertFails(
                            ErrorCode.INVALID_ROW,
                            () -> writes.writer(write, FolderAccess.LOCAL).add(batch))
                    .hasMessageContaining("is not JSON");
        }
    }

    @Test
    void theServerTrustsNoFile() throws IOException {
        DirectWrite write = begin("checked", "(k INT PRIMARY KEY, v VARCHAR NOT NULL)");
        StagedFile file = task(write, row(1, "x")).get(0);
        Path staged = stagedFile("checked");
        byte[] whole = Files.readAllBytes(staged);
        for (int at = SegmentFormat.HEADER_BYTES; at < whole.length; at += 5) {
            byte[] damaged = whole.clone();
            damaged[at] ^= 0x41;
            Files.write(staged, damaged);
            assertThatThrownBy(() -> writes.commit(write, List.of(file), ADD)).hasMessageContaining("change segment");
        }
        Files.write(staged, whole);
        StagedFile miscounted = new StagedFile(file.shard(), file.id(), 2, file.bytes());
        assertFails(ErrorCode.INVALID_FILE, () -> writes.commit(write, List.of(miscounted), ADD))
                .hasMessageContaining("1 rows, not 2");
        assertFails(ErrorCode.INVALID_ARGUMENT, () -> writes.commit(write, List.of(file, file), ADD))
                .hasMessageContaining("twice");
        int other = (file.shard() + 1) % 4;
        StagedFile misplaced = new StagedFile(other, file.id(), 1, file.bytes());
        assertFails(ErrorCode.ABORTED, () -> writes.commit(write, List.of(misplaced), ADD))
                .hasMessageContaining("is not in");
        Files.copy(
                staged,
                staged.resolveSibling(staged.getFileName().toString().replace(".00" + file.shard(), ".00" + other)));
        assertFails(ErrorCode.INVALID_FILE, () -> writes.commit(write, List.of(misplaced), ADD))
                .hasMessageContaining("another shard's key");
        assertFails(
                        ErrorCode.INVALID_ARGUMENT,
                        () -> writes.commit(
                                write,
                                List.of(file),
                                new Effect.Revise(Position.of(write.table().id(), 9, 9, 9, 9))))
                .hasMessageContaining("is no position");
        assertThat(text("checked")).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"v VARCHAR, INVALID_ROW, NOT NULL", "v BIGINT, INVALID_FILE, layout"})
    void theServerRefusesRowsThatWereMadeForOtherColumns(String column, ErrorCode code, String words)
            throws IOException {
        String name = "foreign_" + code;
        DirectWrite lenient = begin(name + "_from", "(k INT, " + column + ")");
        DirectWrite strict = begin(name, "(k INT, v VARCHAR NOT NULL)");
        List<StagedFile> files = task(lenient, row(1, null), row(2, null), row(3, null));
        String opening = filesIn(name, "direct").get(0).toString();
        Files.copy(
                stagedFile(name + "_from"),
                Path.of(opening.replaceFirst(
                        "open$",
                        SegmentFormat.fileName(
                                files.get(0).shard(), files.get(0).id()))));

        assertFails(code, () -> writes.commit(strict, files, ADD)).hasMessageContaining(words);
    }

    private DirectWrite begin(String table, String columns) {
        client.execute("CREATE TABLE %s %s".formatted(table, columns));
        return writes.begin(client.table(table));
    }

    private List<StagedFile> task(DirectWrite write, DirectRows.Change... rows) {
        return DirectRows.write(client, write, FolderAccess.LOCAL, List.of(rows));
    }

    private void replace(String table, List<Filter> filters, DirectRows.Change... rows) {
        DirectWrite write = writes.begin(client.table(table));
        writes.commit(write, task(write, rows), new Effect.ReplaceMatching(filters, write.position()));
    }

    private static List<String> text(String relation) {
        return SERVER.rows("SELECT * FROM " + relation + " ORDER BY 1").stream()
                .map(row -> row.stream().map(String::valueOf).collect(Collectors.joining("|")))
                .toList();
    }

    private Path stagedFile(String table) throws IOException {
        return filesIn(table, "direct").stream()
                .filter(file -> file.toString().endsWith(".changes"))
                .findFirst()
                .orElseThrow();
    }

    private List<Path> filesIn(String table, String kind) throws IOException {
        Path ours = SERVER.warehouse().resolve("default").resolve(table).resolve(".hoodie/.forebay");
        try (Stream<Path> files =
                Files.list(ours.resolve(kind + "-" + client.table(table).id()))) {
            return files.toList();
        }
    }

    private static String noise(Random random) {
        byte[] bytes = new byte[7500];
        random.nextBytes(bytes);
        return Base64.getEncoder().encodeToString(bytes);
    }

    private static DirectRows.Change row(Object... values) {
        return new DirectRows.Change(Arrays.asList(values), false);
    }

    private static DirectRows.Change delete(Object... values) {
        return new DirectRows.Change(Arrays.asList(values), true);
    }
}
