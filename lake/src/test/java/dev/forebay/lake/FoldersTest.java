package dev.forebay.lake;

import static dev.forebay.lake.Change.row;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.forebay.model.filter.Filter;
import dev.forebay.model.table.ColumnType;
import dev.forebay.model.table.TableDefinition;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FoldersTest {
    @TempDir
    Path folder;

    private TestLake test;

    @BeforeEach
    void open() {
        test = new TestLake(folder);
    }

    @AfterEach
    void close() throws Exception {
        test.close();
    }

    @Test
    void everyTableNameGetsAFolderOfItsOwnInsideItsDatabase() {
        List<String> names = List.of(
                "Plain_1", "..", ".", "a/b", "a~2Fb", "*", "%", "it's", "größe", "é".repeat(255), "é".repeat(254));
        List<TableDefinition> tables =
                names.stream().map(name -> test.create(Tables.ordered(name))).toList();
        tables.forEach(table -> test.flush(table, row(1, table.name().table(), 1)));
        tables.forEach(test::compact);

        assertThat(tables).allSatisfy(table -> {
            assertThat(Path.of(test.lake.table(table).location())).hasParent(test.warehouse.resolve("default"));
            assertThat(test.rows(table)).containsExactly(List.of(1, table.name().table(), 1));
        });
        assertThat(test.warehouse.resolve("default/Plain_1/.hoodie/hoodie.properties"))
                .exists();
    }

    @Test
    void aWarehousePathIsNeverTakenForAPattern() throws Exception {
        try (TestLake odd = new TestLake(folder.resolve("[é]*'?=1"))) {
            TableDefinition table = odd.create(Tables.ordered("t"));
            odd.flush(table, row(1, "a", 1));
            odd.compact(table);
            odd.flush(table, row(2, "b", 1));

            assertThat(odd.rows(table)).containsExactlyInAnyOrder(List.of(1, "a", 1), List.of(2, "b", 1));
        }
    }

    @Test
    void keyedPartitionsNeverShareAFolder() {
        TableDefinition table = test.create(Tables.ordered("t").key("id", "v").partitionedBy("v"));
        List<String> values = List.of(
                "",
                "__HIVE_DEFAULT_PARTITION__",
                "a/b",
                "a%2Fb",
                "..",
                "/".repeat(300),
                "/".repeat(301),
                "😀".repeat(99));
        test.flush(table, values.stream().map(value -> row(1, value, 1)).toList());
        test.compact(table);

        assertThat(test.files(table).stream().map(DataFile::partitionPath))
                .doesNotHaveDuplicates()
                .contains("v=__HIVE_DEFAULT_PARTITION__", "v=a%2Fb", "v=a%252Fb", "v=..");
        assertThat(values)
                .allSatisfy(value -> assertThat(
                                test.rows(table, table.columns(), List.of(Filter.equal("v", value)), List.of()))
                        .containsExactly(List.of(1, value, 1)));
    }

    @Test
    void nullAndTheEmptyTextShareAFolderAndStayApart() {
        TableDefinition table = test.create(
                Tables.named("t").column("p", ColumnType.Scalar.VARCHAR).partitionedBy("p"));
        test.flush(table, row((Object) null), row(""), row("a"));

        for (Filter filter : List.of(Filter.equal("p", ""), Filter.of("p", Filter.Operator.IS_NULL))) {
            assertThat(test.rows(table, table.columns(), List.of(filter), List.of()))
                    .containsExactlyInAnyOrder(Collections.singletonList(null), List.of(""));
        }
    }

    @Test
    void aFolderThatHoldsSomethingElseIsNeitherTakenNorRemoved() throws IOException {
        TableDefinition first = test.create(Tables.ordered("t"));
        Path notes =
                Files.createDirectories(test.warehouse.resolve("default/u")).resolve("notes");
        Files.writeString(notes, "mine");

        for (String name : List.of("t", "u")) {
            TableDefinition intruder = Tables.ordered(name).define();
            assertThatThrownBy(() -> test.lake.create(intruder)).hasMessageContaining("already holds something else");
            test.lake.drop(intruder);
        }
        assertThat(notes).exists();
        assertThat(test.rows(first)).isEmpty();
    }

    @Test
    void aDroppedTableRefusesWorkAndLeavesNothing() throws IOException {
        TableDefinition table = test.create(Tables.ordered("t"));
        test.flush(table, row(1, "a", 1));
        LakeTable handle = test.lake.table(table);
        SideFiles segments = test.lake.changeSegments(table);
        test.lake.drop(table);

        assertThatThrownBy(() -> handle.beginFlush(List.of())).hasMessage("Table t was dropped");
        assertThatThrownBy(() -> segments.write("s", sink -> {})).hasMessage("Table t was dropped");
        assertThat(test.warehouse.resolve("default")).isEmptyDirectory();
        assertThat(TestLake.namesUnder(test.cache)).isEmpty();
    }

    @Test
    void aSideFileAppearsWholeOrNotAtAll() throws IOException {
        TableDefinition table = test.create(Tables.ordered("t"));
        SideFiles before = test.lake.changeSegments(table);
        before.write("a", sink -> {
            sink.write(UTF_8.encode("one"));
            sink.write(UTF_8.encode("two"));
        });
        test.disk.crashWhen(operation -> operation.startsWith("rename"));
        assertThatThrownBy(() -> before.write("b", sink -> sink.write(UTF_8.encode("x"))))
                .hasMessageContaining("crashed");
        test.restart();

        SideFiles after = test.lake.changeSegments(table);
        ByteBuffer read = ByteBuffer.allocate(3);
        after.read("a", 2, read);
        assertThat(read.array()).asString(UTF_8).isEqualTo("etw");
        assertThat(after.list()).containsExactly("a");
        after.delete(List.of("a"));
        assertThat(after.list()).isEmpty();
    }
}
