package dev.forebay.ingest;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.forebay.model.table.ColumnType;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.table.TableId;
import dev.forebay.model.table.TableName;
import dev.forebay.model.table.TableSpec;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RejectsTest extends Loading {
    private final List<Reject> rejects = new ArrayList<>();
    private final TableDefinition table = new TableSpec(
                    TableName.of("t"),
                    List.of(column("name VARCHAR"), column("tags INTEGER[]"), column("id TINYINT")),
                    List.of("id"),
                    List.of(),
                    Map.of())
            .define(new TableId(1));

    @Test
    void badLinesOfCsvAreListedAndLeaveNothingInTheRowsAfterThem() {
        String text = """
                name,tags,id
                a,[1],1
                b,[2],300
                ,,2
                c,[3]
                "d,[4],4
                e,[5],
                f,[6],6,7
                g,[7],7
                """;
        assertThat(load(table, file(text).rejectingTo(rejects::add)))
                .containsExactly("[\"a\",[1],1,false]", "[null,null,2,false]", "[\"g\",[7],7,false]");
        assertThat(rejects)
                .extracting(Reject::file, Reject::line, Reject::column, Reject::text)
                .containsExactly(
                        tuple("input", 3L, "id", "b,[2],300"),
                        tuple("input", 5L, "", "c,[3]"),
                        tuple("input", 6L, "", "\"d,[4],4"),
                        tuple("input", 7L, "id", "e,[5],"),
                        tuple("input", 8L, "", "f,[6],6,7"));
        assertThat(rejects.get(0).reason()).isEqualTo("'300' does not fit TINYINT: the range is -128 to 127");
    }

    @Test
    void aMissingKeyIsRefusedWithItsLine() {
        assertRefused(table, file("Title\n\nid,name\n1,a\n,b\n"))
                .hasMessageContaining("line 5, column 'id': the value is missing or NULL, and it is part of the key");
    }

    @Test
    void aNewTableIsInferredFromTheGoodLinesAndEachBadOneIsListedOnce() {
        RowFile file = file("a,b\n1,2\nx,y,z\n3,4\n5,6\n").rejectingTo(rejects::add);
        assertThat(load(table(Map.of(), file.inferColumns(allocator)), file))
                .containsExactly("[1,2,false]", "[3,4,false]", "[5,6,false]");
        assertThat(rejects).extracting(Reject::line).containsExactly(3L);
    }

    @Test
    void theSearchForNewFieldsListsNoRowAndTakesNoLooseNameForNew() {
        TableDefinition growing = table(Map.of("unknown-fields", "add"), List.of(column("item_id TINYINT")));
        for (String text : List.of("Item ID,size\n300,1\n1,2\n", "{\"item_id\":300}{\"item_id\":1,\"size\":2}")) {
            rejects.clear();
            RowFile file = file(text).rejectingTo(rejects::add);
            List<TableSpec.ColumnSpec> added = NewColumns.ofFile(growing, file, allocator);
            assertThat(added).containsExactly(column("size BIGINT"));
            assertThat(load(NewColumns.tried(growing, added), file)).containsExactly("[1,2,false]");
            assertThat(rejects).hasSize(1);
        }
    }

    @Test
    void badObjectsOfJsonAreListed() {
        String text = """
                {"id":1}
                {"tags":[1,{"a":2}],"id":2}
                {"_position":"p1:1"}
                {"name":"c"}
                {"id":4,"colour":[]}
                {"id":5,"tags":[5]}
                """;
        assertThat(load(table, file(text).rejectingTo(rejects::add)))
                .containsExactly("[null,null,1,false]", "[null,[5],5,false]");
        assertThat(rejects)
                .extracting(Reject::line, Reject::column, Reject::text)
                .containsExactly(
                        tuple(2L, "tags", "{\"tags\":[1,{\"a\":2}],\"id\":2}"),
                        tuple(4L, "id", "{\"name\":\"c\"}"),
                        tuple(5L, "", "{\"id\":4,\"colour\":[]}"));
    }

    @Test
    void nestedValuesOfTheKeptRowsAreWhole() {
        ColumnType nested = new ColumnType.MapOf(
                ColumnType.Scalar.DATE,
                new ColumnType.StructOf(List.of(
                        new ColumnType.Member("d", new ColumnType.ListOf(new ColumnType.Decimal(5, 2))),
                        new ColumnType.Member("t", ColumnType.Scalar.TIMESTAMPTZ))));
        String value = "{\"2024-01-02\":{\"d\":[1.50,null],\"t\":\"2024-01-02T03:04:05Z\"},\"2024-01-03\":null}";
        TableDefinition deep = table(Map.of(), List.of(new TableSpec.ColumnSpec("v", nested, true)));
        assertThat(load(deep, file("{\"v\":1}{\"v\":" + value + "}{}{\"v\":{}}").rejectingTo(rejects::add)))
                .containsExactly("[" + value + ",false]", "[null,false]", "[{},false]");
    }

    @Test
    void badRowsOfParquetAreListedByNumber(@TempDir Path folder) throws Exception {
        Path path = folder.resolve("rows.parquet");
        try (Connection duck = DriverManager.getConnection("jdbc:duckdb:");
                Statement statement = duck.createStatement()) {
            statement.execute("COPY (SELECT unnest([1, 300, NULL, 4]) id, [7] tags) TO '" + path + "'");
        }
        assertThat(load(table, RowFile.of(path, scratch).rejectingTo(rejects::add)))
                .containsExactly("[null,[7],1,false]", "[null,[7],4,false]");
        assertThat(rejects).extracting(Reject::row, Reject::column).containsExactly(tuple(2L, "id"), tuple(3L, "id"));
    }
}
