package dev.forebay.node;

import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.lake.outside.OutsideCommits;
import dev.forebay.model.filter.Selection;
import dev.forebay.model.service.Start;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.table.TableName;
import dev.forebay.node.SimulatedNode.Change;
import dev.forebay.tableserver.store.Stores;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Random changes, outside commits and power cuts under random views. {@code -Dforebay.seeds=N} runs more seeds, and
 * {@code -Dforebay.seed=S} starts from another.
 */
class ViewsModelTest {
    private static final int STEPS = 36;
    private static final String OPTIONS = " WITH ('flush.interval' = '1d', 'shards' = '2'";

    @TempDir
    Path folder;

    private final Map<String, String> views = new LinkedHashMap<>();
    private SimulatedNode node;
    private Random random;
    private int now;

    static LongStream seeds() {
        long first = Long.getLong("forebay.seed", 1);
        return LongStream.range(first, first + Long.getLong("forebay.seeds", 2));
    }

    @AfterEach
    void nothingLeaks() {
        node.close();
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void afterEachSyncAViewEqualsItsQueryRunAfresh(long seed) throws IOException, SQLException {
        random = new Random(seed);
        node = new SimulatedNode(folder, seed, SimulatedNode.ROOMY);
        node.create(
                "orders",
                "(id INT PRIMARY KEY, shop INT, tag VARCHAR, amount BIGINT, ts INT)" + OPTIONS
                        + ", 'ordering' = 'ts')");
        node.create("plain", "(id INT PRIMARY KEY, tag VARCHAR, amount BIGINT)" + OPTIONS + ")");
        node.create(
                "shops",
                "(shop INT PRIMARY KEY, city VARCHAR, size BIGINT) PARTITIONED BY (city)" + OPTIONS
                        + (seed % 2 == 0 ? ", 'changelog' = 'full')" : ")"));
        node.create("clicks", "(shop INT, tag VARCHAR, n BIGINT)" + OPTIONS + ")");
        RandomQueries queries = new RandomQueries(random);
        for (now = 0; now < STEPS; now++) {
            change();
            if (now % 4 == 1 && views.size() < 5) {
                String name = "v" + views.size();
                views.put(name, queries.next());
                String partitions = random.nextInt(3) == 0 ? " PARTITIONED BY (g)" : "";
                node.sql("CREATE MATERIALIZED VIEW " + name + partitions + OPTIONS + ") AS " + views.get(name));
                queries.addSource(name);
            }
            disturb();
            if (now % 4 == 3) {
                views.forEach(this::check);
            }
        }
        views.keySet().forEach(this::checkChanges);
    }

    private void check(String view, String query) {
        node.sql("CALL sync('" + view + "')");
        assertThat(node.sql("FROM " + view))
                .as("%s at step %d: %s", view, now, query)
                .containsExactlyInAnyOrderElementsOf(node.sql(query));
    }

    /** No row was given twice, and none was taken back that was not given. */
    private void checkChanges(String view) {
        List<List<Object>> rows = new ArrayList<>();
        for (List<Object> change :
                node.changes(table(view), Start.Named.EARLIEST, Selection.of("k", "g", "v", "_op"))) {
            if (List.of("delete", "update_before").contains(change.get(3))) {
                assertThat(rows.remove(change.subList(0, 3)))
                        .as("%s of %s", change, view)
                        .isTrue();
            } else {
                rows.add(change.subList(0, 3));
            }
        }
        assertThat(rows).containsExactlyInAnyOrderElementsOf(node.sql("FROM " + view));
    }

    private void change() {
        write(
                "orders",
                () -> random.nextInt(5) == 0
                        ? Change.delete(random.nextInt(14), null, null, null, random.nextBoolean() ? null : time())
                        : Change.upsert(random.nextInt(14), shop(), tag(), number(), time()));
        write(
                "plain",
                () -> random.nextInt(4) == 0
                        ? Change.delete(random.nextInt(8))
                        : Change.upsert(random.nextInt(8), tag(), number()));
        write(
                "shops",
                () -> random.nextInt(4) == 0
                        ? Change.delete(random.nextInt(6))
                        : Change.upsert(random.nextInt(6), tag(), number()));
        if (random.nextInt(3) == 0) {
            write("clicks", () -> Change.upsert(shop(), tag(), number()));
        }
    }

    private void disturb() throws IOException, SQLException {
        switch (random.nextInt(14)) {
            case 0 -> node.crashAndRestart();
            case 1 -> crashWithOlderState();
            case 2 -> {
                node.cutPower();
                Stores.remove(folder.resolve("table-server/state"));
                node.start();
            }
            case 3, 4 ->
                OutsideCommits.write(
                        folder.resolve("warehouse/default/orders"),
                        table("orders"),
                        "SELECT range::INT, (range %% 5)::INT, 'x', range + %d, %d, range %% 4 = %d FROM range(%d, 14)"
                                .formatted(now % 7, time(), now % 4, random.nextInt(12)));
            case 5 -> node.sql("DELETE FROM clicks WHERE n % 3 = " + now % 3);
            case 6 ->
                node.sql(random.nextBoolean() ? "TRUNCATE orders" : "INSERT OVERWRITE shops FROM shops WHERE size > 4");
            case 7 -> node.sql("CALL flush('" + (random.nextBoolean() ? "orders" : "shops") + "')");
            case 8 ->
                views.keySet().stream().skip(now % 5).limit(1).forEach(view -> node.sql("CALL flush('" + view + "')"));
            default -> {}
        }
    }

    /** A real crash also loses what the stores had not put on disk. */
    private void crashWithOlderState() throws IOException {
        Path state = folder.resolve("table-server/state");
        Path older = folder.resolve("older-state");
        node.cutPower();
        FolderCopy.replace(state, older);
        node.start();
        change();
        views.keySet().forEach(view -> node.sql("CALL sync('" + view + "')"));
        change();
        node.cutPower();
        FolderCopy.replace(older, state);
        node.start();
    }

    private void write(String name, Supplier<Change> changes) {
        node.write(
                table(name), Stream.generate(changes).limit(random.nextInt(6)).toArray(Change[]::new));
    }

    private TableDefinition table(String name) {
        return node.node().catalog().table(TableName.of(name));
    }

    private Integer time() {
        return now + 10 - random.nextInt(8);
    }

    private Integer shop() {
        return random.nextInt(8) == 0 ? null : random.nextInt(6);
    }

    private Long number() {
        return random.nextInt(8) == 0 ? null : (long) random.nextInt(9);
    }

    private String tag() {
        return Arrays.asList("a", "b", "c", null).get(random.nextInt(4));
    }
}
