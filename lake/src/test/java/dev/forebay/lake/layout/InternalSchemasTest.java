package dev.forebay.lake.layout;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.model.table.ColumnType;
import dev.forebay.model.table.ColumnType.Scalar;
import dev.forebay.model.table.TableAlterations;
import dev.forebay.model.table.TableChange;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.table.TableId;
import dev.forebay.model.table.TableName;
import dev.forebay.model.table.TableSpec;
import dev.forebay.model.table.TableSpec.ColumnSpec;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.avro.Schema;
import org.apache.avro.SchemaBuilder;
import org.apache.hudi.internal.schema.InternalSchema;
import org.apache.hudi.internal.schema.utils.SerDeHelper;
import org.junit.jupiter.api.Test;

class InternalSchemasTest {
    private static final ColumnType NESTED = new ColumnType.MapOf(
            Scalar.INTEGER,
            new ColumnType.StructOf(
                    List.of(new ColumnType.Member("m", new ColumnType.ListOf(new ColumnType.Decimal(9, 2))))));
    private static final TableDefinition FIRST = new TableSpec(
                    new TableName("default", "t"),
                    List.of(
                            new ColumnSpec("id", Scalar.INTEGER, false),
                            new ColumnSpec("a", NESTED, true),
                            new ColumnSpec("b", Scalar.TIMESTAMP, true)),
                    List.of("id"),
                    List.of(),
                    Map.of())
            .define(new TableId(1));
    private static final TableChange ADD_B = new TableChange.AddColumn(new ColumnSpec("b", Scalar.TIMESTAMP, true));

    @Test
    void aFieldKeepsItsIdThroughRenamesAndNoIdIsUsedAgain() {
        TableDefinition table = alter(new TableChange.DropColumn("b"), new TableChange.RenameColumn("a", "c"), ADD_B);

        Map<Long, InternalSchema> history = SerDeHelper.parseSchemas(
                new String(InternalSchemas.history(table, new TreeMap<>(Map.of(1, "0", 4, "20"))), UTF_8));

        InternalSchema first = history.get(0L);
        InternalSchema last = history.get(20L);
        assertThat(last.findIdByName("c.value.m.element"))
                .isEqualTo(first.findIdByName("a.value.m.element"))
                .isPositive();
        assertThat(last.findIdByName(MetaColumns.DELETED)).isEqualTo(first.findIdByName(MetaColumns.DELETED));
        assertThat(first.findField(last.findIdByName("b"))).isNull();
        assertThat(last.getAllIds()).hasSameSizeAs(last.getAllColsFullName());
        assertThat(SerDeHelper.fromJson(InternalSchemas.commitMetadata(table, "20", true)
                                .get("latest_schema"))
                        .get())
                .isEqualTo(last);
    }

    @Test
    void addedColumnsNeedNoIds() {
        TableDefinition table = alter(new TableChange.AddColumn(new ColumnSpec("c", Scalar.DATE, true)));

        assertThat(InternalSchemas.areNeeded(table)).isFalse();
    }

    @Test
    void aWritersSchemaIsMatchedToTheVersionThatItRead() {
        TableDefinition table =
                alter(new TableChange.DropColumn("b"), ADD_B, new TableChange.WidenColumn("id", Scalar.BIGINT));
        Schema first = new Schema.Parser().parse(AvroSchemas.ofLogBlock(FIRST));
        Schema part = SchemaBuilder.record("r").fields().requiredLong("ID").endRecord();
        Schema foreign = SchemaBuilder.record("r")
                .fields()
                .requiredLong("id")
                .optionalInt("z")
                .endRecord();

        assertThat(WriterSchemas.versionOf(table, first, 2)).hasValue(1);
        assertThat(WriterSchemas.versionOf(table, first, 4)).hasValue(3);
        assertThat(WriterSchemas.versionOf(table, part, 4)).hasValue(4);
        assertThat(WriterSchemas.versionOf(table, foreign, 4)).isEmpty();
    }

    private static TableDefinition alter(TableChange... changes) {
        TableDefinition table = FIRST;
        for (TableChange change : changes) {
            table = TableAlterations.apply(table, change);
        }
        return table;
    }
}
