package dev.forebay.model.table;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.ColumnType.Decimal;
import dev.forebay.model.table.ColumnType.ListOf;
import dev.forebay.model.table.ColumnType.MapOf;
import dev.forebay.model.table.ColumnType.Member;
import dev.forebay.model.table.ColumnType.Scalar;
import dev.forebay.model.table.ColumnType.StructOf;
import dev.forebay.model.table.TableChange.AddColumn;
import dev.forebay.model.table.TableChange.DropColumn;
import dev.forebay.model.table.TableChange.RenameColumn;
import dev.forebay.model.table.TableChange.ResetOptions;
import dev.forebay.model.table.TableChange.SetOptions;
import dev.forebay.model.table.TableChange.WidenColumn;
import dev.forebay.model.table.TableSpec.ColumnSpec;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class TableAlterationsTest {
    private static final TableName NAME = new TableName("default", "t");
    private static final TableDefinition TABLE = new TableSpec(
                    NAME,
                    List.of(
                            spec("id", Scalar.INTEGER),
                            spec("day", Scalar.DATE),
                            spec("seen", Scalar.BIGINT),
                            spec("a", Scalar.VARCHAR),
                            spec("x y", new ListOf(Scalar.INTEGER)),
                            spec("b", Scalar.VARCHAR)),
                    List.of("id", "day"),
                    List.of("day"),
                    Map.of("ordering", "seen", "sort", "A, id", "ttl", "30d"))
            .define(new TableId(1));

    @Test
    void aNameCanBeTakenAgainButAnIdCannot() {
        TableDefinition altered = alter(new DropColumn("b"), new RenameColumn("a", "b"), add("a"));

        assertThat(altered.column("b")).isEqualTo(new Column(4, "b", "b", Scalar.VARCHAR, true));
        assertThat(altered.column("a")).isEqualTo(new Column(7, "a", "a", Scalar.VARCHAR, true));
        assertThat(altered.schemaVersion()).isEqualTo(4);
        assertThat(altered.columnsAt(1)).isEqualTo(TABLE.columns());
    }

    @Test
    void aLegalNameTakesItsLakeNameFromAColumnThatWasOnlyGivenIt() {
        TableDefinition altered = alter(add("x-y"), add("X_Y"));

        assertThat(Stream.of("x y", "x-y", "x_y")
                        .map(name -> altered.column(name).lakeName()))
                .containsExactly("x_y_3", "x_y_2", "X_Y");
    }

    @ParameterizedTest
    @ValueSource(strings = {"A", "c", "one, two", " \"quoted\" ", "\n"})
    void theSortOrderFollowsARename(String name) {
        assertThat(alter(new RenameColumn("a", name)).options().sortOrder()).containsExactly(name, "id");
    }

    @Test
    void aWidenedKeyIsStillTheKey() {
        TableDefinition altered = alter(new WidenColumn("id", Scalar.BIGINT));

        assertThat(altered.indexesOf(altered.primaryKey())).containsExactly(0, 1);
        assertThat(altered.primaryKey().get(0).type()).isEqualTo(Scalar.BIGINT);
    }

    @Test
    void onlyAChangeOfColumnsMakesAVersion() {
        assertThat(alter(new WidenColumn("id", Scalar.INTEGER), new RenameColumn("id", "id")))
                .isEqualTo(TABLE);

        TableDefinition altered = alter(new SetOptions(Map.of("TTL", "1d")), new ResetOptions(List.of("Sort")));
        assertThat(altered.schemaVersion()).isEqualTo(1);
        assertThat(altered.options().given()).isEqualTo(Map.of("ordering", "seen", "ttl", "1d"));
    }

    static Stream<Arguments> refusals() {
        return Stream.of(
                Arguments.of(add("A"), "already has a column 'A'"),
                Arguments.of(add(""), "A column name needs"),
                Arguments.of(new AddColumn(new ColumnSpec("n", Scalar.DATE, false)), "'n' cannot be NOT NULL"),
                Arguments.of(new DropColumn("none"), "has no column 'none'"),
                Arguments.of(new DropColumn("id"), "'id' cannot be dropped, as it is in the PRIMARY KEY"),
                Arguments.of(new DropColumn("a"), "'a' cannot be dropped while option 'sort' names it"),
                Arguments.of(new RenameColumn("seen", "s"), "'seen' cannot be renamed, as it is the ordering column"),
                Arguments.of(new RenameColumn("a", "B"), "already has a column 'B'"),
                Arguments.of(new WidenColumn("seen", Scalar.DOUBLE), "'seen' cannot change from BIGINT to DOUBLE"),
                Arguments.of(new WidenColumn("id", Scalar.DOUBLE), "would spell the keys"),
                Arguments.of(new SetOptions(Map.of("Buckets", "8")), "CALL rescale"),
                Arguments.of(new SetOptions(Map.of("shards", "8")), "'shards' is fixed"),
                Arguments.of(new ResetOptions(List.of("ordering")), "'ordering' is fixed"),
                Arguments.of(new ResetOptions(List.of("colour")), "Unknown table option 'colour'"),
                Arguments.of(new SetOptions(Map.of("sort", "a,")), "'sort' names '', which is not"),
                Arguments.of(new SetOptions(Map.of("sort", "a,A")), "'sort' names 'A' twice"),
                Arguments.of(new SetOptions(Map.of("sort", "x y")), "'sort' cannot use column 'x y'"),
                Arguments.of(new SetOptions(Map.of("ttl", "soon")), "'ttl' must be a time"),
                Arguments.of(new SetOptions(Map.of("history.retention", "-1h")), "'history.retention' must be a time"));
    }

    @ParameterizedTest
    @MethodSource("refusals")
    void aRefusalNamesItsCause(TableChange change, String message) {
        assertThatThrownBy(() -> alter(change))
                .isInstanceOf(ForebayException.class)
                .hasMessageContaining(message);
    }

    @Test
    void aPlainTableKeepsItsLastColumnAndTakesNoTtl() {
        TableDefinition plain = plain(Map.of());

        assertThatThrownBy(() -> TableAlterations.apply(plain, new DropColumn("a")))
                .hasMessageContaining("'a' cannot be dropped, as it is the only one");
        assertThatThrownBy(() -> TableAlterations.apply(plain, new SetOptions(Map.of("ttl", "1d"))))
                .hasMessageContaining("'ttl' needs a partition column");
        assertThatThrownBy(() -> plain(Map.of("ttl", "1d"))).hasMessageContaining("'ttl' needs a partition column");
    }

    @Test
    void typesWidenOnlyWhereEveryValueIsKept() {
        assertThat(Widening.allows(Scalar.INTEGER, new Decimal(12, 2))).isTrue();
        assertThat(Widening.allows(Scalar.INTEGER, new Decimal(11, 2))).isFalse();
        assertThat(Widening.allows(Scalar.SMALLINT, Scalar.FLOAT)).isTrue();
        assertThat(Widening.allows(Scalar.INTEGER, Scalar.FLOAT)).isFalse();
        assertThat(Widening.allows(new Decimal(5, 2), new Decimal(5, 3))).isFalse();
        assertThat(Widening.allows(new Decimal(5, 0), Scalar.BIGINT)).isFalse();
        assertThat(Widening.allows(new MapOf(Scalar.FLOAT, Scalar.DATE), new MapOf(Scalar.DOUBLE, Scalar.DATE)))
                .isFalse();
        assertThat(Widening.allows(struct("a", Scalar.INTEGER), struct("a", Scalar.BIGINT)))
                .isTrue();
        assertThat(Widening.allows(struct("a", Scalar.INTEGER), struct("b", Scalar.BIGINT)))
                .isFalse();
        assertThat(Widening.allows(struct("a", Scalar.FLOAT), struct("a", Scalar.DOUBLE)))
                .isFalse();
        assertThat(Widening.toDouble(1.1f)).isEqualTo(1.1);
    }

    @Test
    void everyVersionUpToTheLimitSurvivesJson() {
        TableDefinition table = alter(add("X_Y"), new DropColumn("b"), new WidenColumn("id", Scalar.BIGINT))
                .withHome(new TableHome("file:///lake/t", true));
        while (table.schemaVersion() < TableAlterations.MAX_VERSIONS) {
            table = TableAlterations.apply(table, table.findColumn("b").isEmpty() ? add("b") : new DropColumn("b"));
        }
        TableDefinition last = table;

        assertThat(DefinitionJson.read(DefinitionJson.write(last))).isEqualTo(last);
        assertThatThrownBy(() -> TableAlterations.apply(last, add("c"))).hasMessageContaining("1000 schema versions");
    }

    private static TableDefinition plain(Map<String, String> options) {
        return new TableSpec(NAME, List.of(spec("a", Scalar.DATE)), List.of(), List.of(), options)
                .define(new TableId(2));
    }

    private static TableDefinition alter(TableChange... changes) {
        TableDefinition table = TABLE;
        for (TableChange change : changes) {
            table = TableAlterations.apply(table, change);
        }
        return table;
    }

    private static ColumnType struct(String member, ColumnType type) {
        return new StructOf(List.of(new Member(member, type)));
    }

    private static TableChange add(String name) {
        return new AddColumn(spec(name, Scalar.VARCHAR));
    }

    private static ColumnSpec spec(String name, ColumnType type) {
        return new ColumnSpec(name, type, true);
    }
}
