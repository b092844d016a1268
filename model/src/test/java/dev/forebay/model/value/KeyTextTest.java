package dev.forebay.model.value;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.forebay.model.table.ColumnType;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.table.TableId;
import dev.forebay.model.table.TableName;
import dev.forebay.model.table.TableSpec;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class KeyTextTest {
    @Test
    void aKeyOfOneColumnIsTheTextItself() {
        assertThat(KeyText.parse(table("name"), "[\"a\", 1] ")).containsExactly("[\"a\", 1] ");
        assertThat(KeyText.parse(table("name"), "")).containsExactly("");
        assertThat(KeyText.parse(table("id"), "7")).containsExactly(7L);
    }

    @Test
    void aKeyOfSeveralColumnsIsAJsonArray() {
        assertThat(KeyText.parse(table("name", "id"), "[\"a,b\", 9007199254740993]"))
                .containsExactly("a,b", 9007199254740993L);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "a,1", "[\"a\"]", "[\"a\",1,2]", "[null,1]", "[\"a\",1", "[\"a\",1]x", "[[],1]"})
    void anythingElseIsRefused(String text) {
        assertThatThrownBy(() -> KeyText.parse(table("name", "id"), text))
                .hasMessageContaining("a JSON array with one value for each of name, id");
    }

    @Test
    void refusalsNameTheTableAndTheColumn() {
        assertThatThrownBy(() -> KeyText.parse(table("id"), "x")).hasMessageContaining("Table t, key column 'id': 'x'");
        assertThatThrownBy(() -> KeyText.parse(table(), "1")).hasMessageContaining("Table t has no primary key");
    }

    private static TableDefinition table(String... key) {
        List<TableSpec.ColumnSpec> columns = List.of(
                new TableSpec.ColumnSpec("id", ColumnType.Scalar.BIGINT, true),
                new TableSpec.ColumnSpec("name", ColumnType.Scalar.VARCHAR, true));
        return new TableSpec(TableName.of("t"), columns, List.of(key), List.of(), Map.of()).define(new TableId(1));
    }
}
