package dev.forebay.lake;

import static dev.forebay.lake.Change.delete;
import static dev.forebay.lake.Change.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.ColumnType;
import dev.forebay.model.table.Position;
import dev.forebay.model.table.TableDefinition;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Fails each step at each of its disk operations, and takes it again as the master would. */
class FaultTest {
    private static final List<Change> FIRST = List.of(row(1, "p", 5), row(2, "p", 5), delete(3, "p", 5));
    private static final List<Change> SECOND = List.of(delete(1, "p", 6), row(2, "p", 7), row(4, "q", 1));
    private static final List<List<Object>> AFTER_FIRST = List.of(List.of(1, "p", 5), List.of(2, "p", 5));
    private static final List<List<Object>> AFTER_SECOND = List.of(List.of(2, "p", 7), List.of(4, "q", 1));

    private TestLake test;
    private int tables;

    enum Fault {
        POWER_CUT,
        FAILED_SYNC
    }

    @BeforeEach
    void open(@TempDir Path folder) {
        test = new TestLake(folder);
    }

    @AfterEach
    void close() throws Exception {
        test.close();
    }

    @ParameterizedTest
    @EnumSource
    void createAndDropCanBeRepeated(Fault fault) {
        atEveryOperation(operation -> {
            TableDefinition table = spec().define();
            boolean failed = fails(fault, operation, () -> test.lake.create(table));
            test.lake.create(table);
            test.restart();
            test.lake.table(table).beginFlush(List.of());
            Path folder = Path.of(test.lake.table(table).location());

            failed |= fails(fault, operation, () -> test.lake.drop(table));
            test.lake.drop(table);
            test.restart();
            assertThat(folder).doesNotExist();
            return failed;
        });
    }

    @ParameterizedTest
    @EnumSource
    void anUnrecordedFlushIsRolledBackWithItsFiles(Fault fault) {
        TableDefinition table = test.create(spec());
        test.flush(table, FIRST);
        atEveryOperation(operation -> {
            boolean failed = fails(fault, operation, () -> {
                test.write(table, test.lake.table(table).beginFlush(List.of()), SECOND);
                test.lake.table(table).rollBackPendingFlushes();
            });
            test.lake.table(table).rollBackPendingFlushes();
            assertHolds(table, AFTER_FIRST);
            return failed;
        });
    }

    @ParameterizedTest
    @EnumSource
    void aRecordedFlushCompletesOnce(Fault fault) {
        atEveryOperation(operation -> {
            TableDefinition table = test.create(spec());
            String instant = test.lake.table(table).beginFlush(List.of());
            List<DataFile> files = test.write(table, instant, FIRST);
            test.write(table, instant, List.of(row(9, "unrecorded", 1)));
            Position flushed = test.flushedPlus(table, 3);
            Runnable complete = () -> test.lake.table(table).completeFlush(instant, files, flushed);

            boolean failed = fails(fault, operation, complete);
            complete.run();
            test.restart();
            assertHolds(table, AFTER_FIRST);
            assertThat(test.flushed(table)).isEqualTo(flushed);
            assertThat(test.lake.table(table).timeline()).hasSize(1);
            return failed;
        });
    }

    @ParameterizedTest
    @EnumSource
    void aCompactionAndItsCleaningResume(Fault fault) {
        atEveryOperation(operation -> {
            TableDefinition table = test.create(spec());
            test.flush(table, Stream.concat(FIRST.stream(), SECOND.stream()).toList());
            Runnable upkeep = () -> {
                test.compact(table);
                test.advance(Duration.ofHours(2));
                test.lake.table(table).clean();
            };

            boolean failed = fails(fault, operation, upkeep);
            upkeep.run();
            test.restart();
            assertHolds(table, AFTER_SECOND);
            assertThat(test.rows(table, row(1, "p", 5), row(3, "p", 4))).hasSameElementsAs(AFTER_SECOND);
            return failed;
        });
    }

    @Test
    void aFlushThatForgetsTakesEffectWholeOrNotAtAll() {
        atEveryOperation(operation -> {
            TableDefinition table = test.create(spec());
            test.flush(table, FIRST);
            LakeEdit edit = new TestEdits(test).forgetting(table, "v=p");
            return flushesOnce(operation, table, edit, row(3, "p", 1), AFTER_FIRST, List.of(List.of(3, "p", 1)));
        });
    }

    @Test
    void aFlushThatRemovesRowsTakesEffectWholeOrNotAtAll() {
        atEveryOperation(operation -> {
            TableDefinition table = test.create(appendSpec());
            test.flush(table, row(1, "p", 5), row(2, "p", 5));
            LakeEdit edit = new TestEdits(test).removing(table, 1);
            return flushesOnce(
                    operation,
                    table,
                    edit,
                    row(4, "q", 1),
                    AFTER_FIRST,
                    List.of(List.of(2, "p", 5), List.of(4, "q", 1)));
        });
    }

    @Test
    void aRescaleTakesEffectWholeOrNotAtAll() {
        atEveryOperation(operation -> {
            TableDefinition table = test.create(spec());
            test.flush(table, FIRST);
            Rewrite rescale =
                    test.lake.table(table).planRescale(2, Optional.empty()).orElseThrow();
            List<DataFile> staged = test.stage(table, rescale);
            test.flush(table, delete(1, "p", 6));
            boolean failed = fails(
                    Fault.POWER_CUT, operation, () -> test.lake.table(table).completeRewrite(rescale, staged));
            assertThat(test.find(table, List.of(row(2, "p", 0), row(3, "p", 0))))
                    .containsExactlyInAnyOrder(row(2, "p", 5), delete(3, "p", 5));
            test.lake.table(table).completeRewrite(rescale, staged);
            test.rescale(table, 2);
            assertHoldsOnly(table, List.of(List.of(2, "p", 5)));
            return failed;
        });
    }

    @Test
    void aClusteringTakesEffectWholeOrNotAtAll() {
        atEveryOperation(operation -> {
            TableDefinition table = test.create(appendSpec());
            test.flush(table, row(1, "p", 5));
            test.flush(table, row(2, "p", 5));
            boolean failed = fails(Fault.POWER_CUT, operation, () -> {
                test.compact(table);
                test.lake.table(table).eraseHistory(Duration.ZERO);
            });
            assertThat(test.rows(table)).containsExactlyInAnyOrderElementsOf(AFTER_FIRST);
            test.compact(table);
            assertHoldsOnly(table, AFTER_FIRST);
            return failed;
        });
    }

    @Test
    void aSavepointIsThereOrNot() {
        TableDefinition table = test.create(spec());
        test.flush(table, FIRST);
        atEveryOperation(operation -> {
            boolean failed = fails(Fault.POWER_CUT, operation, () -> {
                test.lake.table(table).savepoint("s");
                test.lake.table(table).dropSavepoint("s");
            });
            LakeTable hudi = test.lake.table(table);
            hudi.savepoints().forEach(savepoint -> hudi.dropSavepoint(savepoint.name()));
            assertThat(hudi.timeline()).hasSize(1);
            return failed;
        });
    }

    @Test
    void archivingResumes() {
        TableDefinition table = test.create(spec());
        test.flush(table, FIRST);
        atEveryOperation(operation -> {
            while (test.lake.table(table).timeline().size() <= 60) {
                IntStream.range(0, 8).forEach(i -> test.flush(table));
            }
            Position flushed = test.flushed(table);
            // Most of the later operations are alike: they remove one file of the timeline each.
            int stride = operation < 24 ? operation : 24 + (operation - 24) * 17;
            boolean failed = fails(Fault.POWER_CUT, stride, test.lake.table(table)::clean);
            assertThat(test.flushed(table)).isEqualTo(flushed);
            assertHolds(table, AFTER_FIRST);
            test.lake.table(table).clean();
            return failed;
        });
    }

    @Test
    void everyStepSaysThatTheDiskIsFullAndWorksOnceItIsNot() {
        TableDefinition table = spec().define();
        List<Runnable> steps = List.of(
                () -> test.lake.create(table),
                () -> test.flush(table, FIRST),
                () -> test.flush(table, SECOND),
                () -> test.compact(table));
        for (Runnable step : steps) {
            test.disk.setFull(true);
            assertThatThrownBy(step::run).hasMessageContaining("the disk is full");
            test.disk.setFull(false);
            step.run();
        }
        assertThat(test.rows(table)).hasSameElementsAs(AFTER_SECOND);
    }

    @Test
    void aFailingSourceKeepsItsErrorAndLeaksNothing() {
        TableDefinition table = test.create(spec());
        String instant = test.lake.table(table).beginFlush(List.of());
        List<Change> changes = new ArrayList<>();
        IntStream.range(0, 10).forEach(id -> changes.add(row(id, "p", 1)));
        changes.add(row(10, "p"));

        assertThatThrownBy(() -> test.write(table, instant, changes))
                .isInstanceOf(IndexOutOfBoundsException.class)
                .hasMessageContaining("Index 2");
    }

    @ParameterizedTest
    @ValueSource(strings = {".tombstones", ".log.1_0-0-0", ".deltacommit"})
    void damageIsReportedWithItsFile(String ending) throws IOException {
        TableDefinition table = test.create(spec());
        test.flush(table, FIRST);
        test.compact(table);
        test.flush(table, SECOND);
        for (String name : TestLake.namesUnder(test.warehouse)) {
            if (name.endsWith(ending)) {
                byte[] bytes = Files.readAllBytes(test.warehouse.resolve(name));
                bytes[ending.equals(".tombstones") ? bytes.length / 2 : 1] ^= 1;
                Files.write(test.warehouse.resolve(name), bytes);
            }
        }
        test.restart();

        assertThatThrownBy(() -> test.rows(table)).hasMessageContaining(ending + " is damaged");
    }

    private Tables spec() {
        return Tables.ordered("t" + tables++).key("id", "v").partitionedBy("v").option("buckets", "1");
    }

    private Tables appendSpec() {
        return Tables.named("t" + tables++)
                .column("id", ColumnType.Scalar.INTEGER)
                .column("v", ColumnType.Scalar.VARCHAR)
                .column("ts", ColumnType.Scalar.INTEGER)
                .partitionedBy("v");
    }

    /** A flush whose files were all written counts as recorded, and is completed; any other is rolled back. */
    private boolean flushesOnce(
            int operation,
            TableDefinition table,
            LakeEdit edit,
            Change change,
            List<List<Object>> before,
            List<List<Object>> after) {
        Position flushed = test.flushedPlus(table, 2);
        List<Runnable> recorded = new ArrayList<>();
        boolean failed = fails(Fault.POWER_CUT, operation, () -> {
            String instant = test.lake.table(table).beginFlush(List.of(edit));
            List<DataFile> files = new ArrayList<>(test.lake.table(table).writeEditFiles(instant));
            files.addAll(test.write(table, instant, List.of(change)));
            recorded.add(() -> test.lake.table(table).completeFlush(instant, files, flushed));
            recorded.get(0).run();
        });
        recorded.forEach(Runnable::run);
        if (recorded.isEmpty()) {
            test.lake.table(table).rollBackPendingFlushes();
            assertHolds(table, before);
            test.flush(table, List.of(edit), List.of(change));
        }
        assertThat(test.flushed(table)).isEqualTo(flushed);
        assertHoldsOnly(table, after);
        return failed;
    }

    private void assertHoldsOnly(TableDefinition table, List<List<Object>> rows) {
        test.lake.table(table).eraseHistory(Duration.ZERO);
        assertHolds(table, rows);
    }

    /** Until an attempt gets past its last operation. */
    private static void atEveryOperation(IntPredicate attemptFailed) {
        int operation = 0;
        while (attemptFailed.test(operation)) {
            operation++;
        }
        assertThat(operation).isPositive();
    }

    private boolean fails(Fault fault, int operation, Runnable step) {
        AtomicInteger syncs = new AtomicInteger();
        if (fault == Fault.POWER_CUT) {
            test.disk.crashAfter(operation);
        } else {
            test.disk.failNextSync(path -> syncs.getAndIncrement() == operation);
        }
        try {
            step.run();
            return false;
        } catch (ForebayException failure) {
            assertThat(failure).hasMessageContaining(fault == Fault.POWER_CUT ? "crashed" : "Input/output error");
            return true;
        } finally {
            test.disk.failNextSync(path -> false);
            if (fault == Fault.POWER_CUT) {
                test.restart();
            }
        }
    }

    /** Also that nothing is pending, and that no data file is there which a stock reader could later take up. */
    private void assertHolds(TableDefinition table, List<List<Object>> rows) {
        LakeTable hudi = test.lake.table(table);
        assertThat(test.rows(table)).containsExactlyInAnyOrderElementsOf(rows);
        assertThat(hudi.timeline()).allMatch(entry -> entry.state().equals("COMPLETED"));
        assertThat(TestLake.namesUnder(Path.of(hudi.location())))
                .filteredOn(name -> name.startsWith("v=") && !name.contains("partition_metadata"))
                .containsExactlyInAnyOrderElementsOf(
                        test.files(table).stream().map(DataFile::path).toList());
    }
}
