package dev.forebay.spark;

import dev.forebay.model.table.Column;
import dev.forebay.model.table.GeneratedColumns;
import dev.forebay.model.table.TableDefinition;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeReference;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.V2WriteCommand;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import scala.collection.JavaConverters;

/** Lets an insert or an overwrite leave out the generated columns, by giving it NULLs that the server replaces. */
final class GeneratedInserts {
    private GeneratedInserts() {}

    static V2WriteCommand filled(V2WriteCommand write, TableDefinition table) {
        List<Attribute> given = JavaConverters.seqAsJavaList(write.query().output());
        List<NamedExpression> all = new ArrayList<>(given);
        for (Column column : GeneratedColumns.of(table)) {
            if (write.isByName()
                    && given.stream().noneMatch(field -> field.name().equalsIgnoreCase(column.name()))) {
                all.add(WideInserts.nullOf(column));
            } else if (!write.isByName()
                    && given.size() == GeneratedColumns.given(table).size()) {
                all.add(table.indexOf(column), WideInserts.nullOf(column));
            }
        }
        V2WriteCommand whole = all.size() == given.size()
                ? write
                : write.withNewQuery(
                        new Project(JavaConverters.asScalaBuffer(all).toList(), write.query()));
        return whole.withNewTable(takingNulls((DataSourceV2Relation) write.table(), table));
    }

    private static DataSourceV2Relation takingNulls(DataSourceV2Relation target, TableDefinition table) {
        List<AttributeReference> columns = JavaConverters.seqAsJavaList(target.output()).stream()
                .map(field -> table.findColumn(field.name())
                                .filter(Column::isGenerated)
                                .isPresent()
                        ? field.withNullability(true)
                        : field)
                .toList();
        return target.copy(
                target.table(),
                JavaConverters.asScalaBuffer(columns).toList(),
                target.catalog(),
                target.identifier(),
                target.options());
    }
}
