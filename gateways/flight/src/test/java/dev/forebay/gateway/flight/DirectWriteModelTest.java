package dev.forebay.gateway.flight;

import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.client.DirectWrite;
import dev.forebay.client.DirectWrites;
import dev.forebay.client.FolderAccess;
import dev.forebay.model.direct.Effect;
import dev.forebay.model.filter.Filter;
import dev.forebay.model.plan.ReadRequest;
import dev.forebay.model.table.TableDefinition;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * A job's commit counts as coming before the writes that arrived while it ran. Those of them that it would undo are listed
 * once more among the changes, no others are, and the changes still fold to the snapshot.
 */
class DirectWriteModelTest {
    private static final int KINDS_OF_JOB = 4;
    private static final List<String> PARTITIONS = List.of("a", "b", "c");

    @RegisterExtension
    static final TestServer SERVER = new TestServer();

    private final DirectWrites writes = SERVER.client().directWrites();
    /** Each key's winner, deletes too; or an append table's rows. */
    private final List<Change> model = new ArrayList<>();

    private Random random;
    private TableDefinition table;
    private int serial;

    /** @param serial differs for every change, but for an append table's delete, which has that of its row */
    private record Change(int k, String p, Integer o, Integer serial, boolean deleted) {
        List<Object> values() {
            return Arrays.asList(k, p, o, serial);
        }

        boolean hasKeyOf(Change other) {
            return k == other.k && p.equals(other.p);
        }
    }

    @ParameterizedTest(name = "seed {0}: {1} {2}")
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            1 | , PRIMARY KEY (k, p) | 'shards' = '2'
            2 | , PRIMARY KEY (k, p) | 'shards' = '1', 'buckets' = '1', 'ordering' = 'o'
            3 | ""                   | 'shards' = '2'
            """)
    void laterWritesStayAndTheChangesFoldToTheSnapshot(long seed, String key, String options) {
        random = new Random(seed);
        run("CREATE TABLE jobs%d (k INT, p VARCHAR, o INT, serial INT %s) PARTITIONED BY (p) WITH (%s)"
                .formatted(seed, key, options));
        table = SERVER.client().table("jobs" + seed);
        for (int job = 0; job < KINDS_OF_JOB; job++) {
            stream().forEach(change -> apply(model, change));
            runJob(job);

            List<List<Object>> snapshot = SERVER.rows("FROM " + table.name());
            assertThat(snapshot).containsExactlyInAnyOrderElementsOf(rowsOf(model));
            assertThat(snapshot).containsExactlyInAnyOrderElementsOf(rowsOf(fold(changes())));
            new PlannedRows(SERVER.client()).assertSame(ReadRequest.snapshot(table), "FROM " + table.name());
        }
    }

    private void runJob(int kind) {
        DirectWrite write = writes.begin(table);
        List<Change> own = new ArrayList<>(someChanges(3));
        List<Change> later = new ArrayList<>(stream());
        switch (random.nextInt(3)) {
            case 0 -> run("CALL flush('" + table.name() + "')");
            case 1 -> SERVER.node().checkpoint();
            default -> {}
        }
        later.addAll(stream());

        Predicate<Change> undone;
        List<Change> added = new ArrayList<>();
        if (kind == 3) {
            if (!table.isKeyed()) {
                model.stream().limit(2).forEach(row -> own.add(new Change(row.k, row.p, row.o, row.serial, true)));
            }
            undone = change -> table.isKeyed() && own.stream().anyMatch(change::hasKeyOf);
            commit(write, own, new Effect.Revise(write.position()));
        } else {
            List<String> replaced = List.of(own.stream().map(Change::p).toList(), List.of("b"), PARTITIONS)
                    .get(kind);
            undone = change -> replaced.contains(change.p);
            model.removeIf(undone);
            own.stream().filter(undone.negate()).forEach(added::add);
            List<Filter> filters = kind == 1 ? List.of(Filter.equal("p", "b")) : List.of();
            commit(
                    write,
                    own,
                    kind == 0
                            ? new Effect.ReplaceWritten(write.position())
                            : new Effect.ReplaceMatching(filters, write.position()));
        }
        // Rows for partitions that are not replaced count from the commit, as those of an Add do.
        Stream.of(own.stream().filter(change -> !added.contains(change)), later.stream(), added.stream())
                .flatMap(some -> some)
                .forEach(change -> apply(model, change));
        checkListed(later, undone);
    }

    private void checkListed(List<Change> later, Predicate<Change> undone) {
        List<Change> listed = changes();
        for (Change change : later) {
            assertThat(Collections.frequency(listed, change))
                    .as("times that %s is listed", change)
                    .isEqualTo(undone.test(change) ? 2 : 1);
        }
    }

    private List<Change> stream() {
        List<Change> changes = someChanges(6);
        commit(writes.begin(table), changes, new Effect.Add());
        return changes;
    }

    private List<Change> someChanges(int count) {
        return IntStream.range(0, count)
                .mapToObj(nth -> new Change(
                        random.nextInt(4),
                        PARTITIONS.get(random.nextInt(PARTITIONS.size())),
                        random.nextInt(4),
                        serial++,
                        table.isKeyed() && random.nextInt(4) == 0))
                .toList();
    }

    private void commit(DirectWrite write, List<Change> changes, Effect effect) {
        List<DirectRows.Change> rows = changes.stream()
                .map(change -> new DirectRows.Change(change.values(), change.deleted))
                .toList();
        writes.commit(write, DirectRows.write(SERVER.client(), write, FolderAccess.LOCAL, rows), effect);
    }

    private List<Change> changes() {
        return SERVER
                .rows("SELECT k, p, o, serial, _op = 'delete' FROM %s$changes ORDER BY _commit, _offset"
                        .formatted(table.name()))
                .stream()
                .map(row -> new Change(
                        (Integer) row.get(0), (String) row.get(1), (Integer) row.get(2), (Integer) row.get(3), (Boolean)
                                row.get(4)))
                .toList();
    }

    private List<Change> fold(List<Change> changes) {
        List<Change> state = new ArrayList<>();
        changes.forEach(change -> apply(state, change));
        return state;
    }

    private void apply(List<Change> state, Change change) {
        if (!table.isKeyed()) {
            Change row = new Change(change.k, change.p, change.o, change.serial, false);
            assertThat(change.deleted ? state.remove(row) : state.add(row))
                    .as("%s finds its row", change)
                    .isTrue();
            return;
        }
        boolean forgets = change.o == null;
        state.removeIf(held ->
                held.hasKeyOf(change) && (forgets || table.orderingColumn().isEmpty() || change.o >= held.o));
        if (!forgets && state.stream().noneMatch(change::hasKeyOf)) {
            state.add(change);
        }
    }

    private static List<List<Object>> rowsOf(List<Change> state) {
        return state.stream()
                .filter(change -> !change.deleted)
                .map(Change::values)
                .toList();
    }

    private static void run(String statement) {
        SERVER.client().execute(statement);
    }
}
