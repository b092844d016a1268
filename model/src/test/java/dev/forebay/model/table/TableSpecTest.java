package dev.forebay.model.table;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.forebay.model.batch.ArrowSchemas;
import dev.forebay.model.table.ColumnType.Scalar;
import dev.forebay.model.table.TableSpec.ColumnSpec;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TableSpecTest {
    private static final List<ColumnSpec> COLUMNS = List.of(
            new ColumnSpec("Id", Scalar.INTEGER, true),
            new ColumnSpec("day", Scalar.DATE, true),
            new ColumnSpec("ts", new ColumnType.Decimal(9, 2), true),
            new ColumnSpec("_op", new ColumnType.MapOf(Scalar.UUID, new ColumnType.ListOf(Scalar.JSON)), true),
            new ColumnSpec("s", new ColumnType.StructOf(List.of(new ColumnType.Member("a b", Scalar.BLOB))), false));

    @Test
    void rowsMoveOnlyIfTheKeyLeavesOutAPartitionColumn() {
        assertThat(define(List.of("id"), List.of("day"), Map.of()))
                .returns(true, TableDefinition::movesRows)
                .returns(true, TableDefinition::isResolved);
        assertThat(define(List.of("id", "day"), List.of("day"), Map.of()))
                .returns(false, TableDefinition::movesRows)
                .returns(false, TableDefinition::isResolved);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            value = {
                "bukets|2|Unknown table option 'bukets'",
                "ordering|missing|names 'missing'",
                "ordering|s|cannot use column 's'",
                "shards|0|from 1 to 256",
                "flush.interval|soon|not 'soon'",
                "aggregate.n|sum|names 'n'",
                "aggregate.ts|mean|must be sum, min or max, not 'mean'",
                "aggregate.day|sum|'day' of type DATE cannot merge by sum",
                "stream.a.ordering|ts|needs 'stream.a.columns'",
                "unknown-fields|keep|not 'keep'",
                "changelog|both|not 'both'"
            })
    void aBadOptionIsRefusedByName(String option, String value, String message) {
        assertThatThrownBy(() -> define(List.of("id"), List.of(), Map.of(option, value)))
                .hasMessageContaining(message);
    }

    @Test
    void bucketsAreAMultipleOfShards() {
        assertThat(new TableOptions(Map.of("buckets", "2")).shards()).isEqualTo(2);
        assertThat(new TableOptions(Map.of("buckets", "8")).shards()).isEqualTo(4);
        assertThat(new TableOptions(Map.of("shards", "3")).buckets()).isEqualTo(3);
        assertThatThrownBy(() -> new TableOptions(Map.of("shards", "4", "buckets", "6")))
                .hasMessageContaining("multiple");
    }

    @Test
    void aDefinitionSurvivesJsonAndArrow() {
        TableDefinition table = define(List.of("day", "id"), List.of("day"), Map.of("ordering", "TS"));

        assertThat(DefinitionJson.read(DefinitionJson.write(table))).isEqualTo(table);
        assertThat(table.columns()).extracting(Column::nullable).containsExactly(false, false, false, true, false);
        assertThat(ArrowSchemas.of(table.columns()).getFields().stream()
                        .map(field -> ArrowSchemas.typeOf(field).orElseThrow()))
                .containsExactlyElementsOf(
                        COLUMNS.stream().map(ColumnSpec::type).toList());
    }

    @Test
    void aChangeColumnGivesWayToAColumnOfItsName() {
        assertThat(ChangeColumn.OP.nameIn(define(List.of(), List.of(), Map.of())))
                .isEqualTo("__op");
    }

    @Test
    void lakeNamesAreLegalAndDistinctAndKeepPlainNames() {
        assertThat(LakeNames.assign(List.of("a b", "a_b", "A-B", "1st", "_hoodie_record_key", "größe")))
                .containsExactly("a_b_2", "a_b", "A_B_3", "c1st", "c_hoodie_record_key", "gr__e");
    }

    @Test
    void tableNamesReadBackAndMatchWithoutCase() {
        TableName odd = new TableName("my.db", "\"quoted\" name");

        assertThat(TableName.parse(odd.toString())).isEqualTo(odd);
        assertThat(TableName.parse("Default.ORDERS")).isEqualTo(TableName.of("orders"));
        assertThatThrownBy(() -> TableName.parse("a.b.c")).hasMessageContaining("not a table name");
    }

    private static TableDefinition define(List<String> key, List<String> partitions, Map<String, String> options) {
        return new TableSpec(TableName.of("t"), COLUMNS, key, partitions, options).define(new TableId(1));
    }
}
