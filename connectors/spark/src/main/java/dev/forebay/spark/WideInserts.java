package dev.forebay.spark;

import dev.forebay.model.table.Column;
import dev.forebay.model.table.GeneratedColumns;
import dev.forebay.model.table.NameList;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.spark.table.SparkTypes;
import dev.forebay.spark.table.TableHandle;
import dev.forebay.spark.write.ForebayWriteBuilder;
import dev.forebay.spark.write.InsertRule;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.analysis.NamedRelation;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.plans.logical.AppendData;
import org.apache.spark.sql.catalyst.plans.logical.InsertIntoStatement;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.V2WriteCommand;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.connector.catalog.TableCapability;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import scala.Tuple2;
import scala.collection.JavaConverters;
import scala.collection.immutable.Map;
import scala.runtime.AbstractPartialFunction;

/**
 * Lets an insert leave out generated columns, and any of a wide table. Spark 3.5 would refuse it before any rule of ours ran, so the
 * catalog gives such a table out as one that takes any schema. This rule then fills the insert up with NULLs, tells the
 * write which those are, and puts the plain table in its place, so that Spark still checks and casts every column.
 */
final class WideInserts extends Rule<LogicalPlan> implements InsertRule {
    /** In a session without this rule nothing would check the columns, so it gets the plain table. */
    static Table asTarget(Table table) {
        return mayLeaveColumnsOut(table) && InsertRule.isIn(SparkSession.active())
                ? new Unchecked(((ForebayTable) table).handle())
                : table;
    }

    @Override
    public LogicalPlan apply(LogicalPlan plan) {
        return plan.resolveOperatorsDown(new AbstractPartialFunction<LogicalPlan, LogicalPlan>() {
            @Override
            public boolean isDefinedAt(LogicalPlan node) {
                return true;
            }

            @Override
            public LogicalPlan apply(LogicalPlan node) {
                return rewritten(node);
            }
        });
    }

    private LogicalPlan rewritten(LogicalPlan node) {
        if (node instanceof InsertIntoStatement insert
                && insert.table() instanceof DataSourceV2Relation target
                && mayLeaveColumnsOut(target.table())) {
            // Spark loads a table once for a statement, and this one's query has read it first.
            return insert.copy(
                    with(target, new Unchecked(handleOf(target))),
                    insert.partitionSpec(),
                    insert.userSpecifiedCols(),
                    insert.query(),
                    insert.overwrite(),
                    insert.ifPartitionNotExists(),
                    insert.byName());
        }
        if (node instanceof V2WriteCommand write
                && isUnchecked(write.table())
                && write.query().resolved()) {
            TableDefinition table = handleOf(write.table()).definition();
            V2WriteCommand whole = GeneratedInserts.filled(write, table);
            return whole instanceof AppendData insert && table.isWide()
                    ? filled(insert)
                    : (LogicalPlan) whole.withNewTable(checked(whole.table()));
        }
        return isUnchecked(node) ? checked((NamedRelation) node) : node;
    }

    private AppendData filled(AppendData insert) {
        DataSourceV2Relation target = checked(insert.table());
        List<Attribute> given = JavaConverters.seqAsJavaList(insert.query().output());
        List<Column> omitted = handleOf(insert.table()).definition().columns().stream()
                .filter(column -> insert.isByName() && column.nullable())
                .filter(column -> given.stream().noneMatch(field -> isNamed(field, column)))
                .toList();
        Map<String, String> options = insert.writeOptions()
                .$plus(new Tuple2<>(
                        ForebayWriteBuilder.OMITTED,
                        NameList.spell(omitted.stream().map(Column::name).toList())));
        if (!insert.isByName()) {
            return AppendData.byPosition(target, insert.query(), options);
        }
        List<NamedExpression> all = new ArrayList<>(given);
        omitted.forEach(column -> all.add(nullOf(column)));
        return AppendData.byName(
                target, new Project(JavaConverters.asScalaBuffer(all).toList(), insert.query()), options);
    }

    private boolean isNamed(Attribute field, Column column) {
        return (Boolean) conf().resolver().apply(field.name(), column.name());
    }

    static NamedExpression nullOf(Column column) {
        return (NamedExpression) new org.apache.spark.sql.Column(new Literal(null, SparkTypes.of(column.type())))
                .as(column.name())
                .expr();
    }

    private static boolean isUnchecked(Object node) {
        return node instanceof DataSourceV2Relation relation && relation.table() instanceof Unchecked;
    }

    private static boolean mayLeaveColumnsOut(Table table) {
        return table instanceof ForebayTable ours
                && !(ours instanceof Unchecked)
                && (ours.handle().definition().isWide()
                        || GeneratedColumns.anyAmong(ours.handle().definition().columns()));
    }

    private static TableHandle handleOf(NamedRelation ours) {
        return ((ForebayTable) ((DataSourceV2Relation) ours).table()).handle();
    }

    private static DataSourceV2Relation checked(NamedRelation unchecked) {
        return with((DataSourceV2Relation) unchecked, new ForebayTable(handleOf(unchecked)));
    }

    private static DataSourceV2Relation with(DataSourceV2Relation old, Table table) {
        return old.copy(table, old.output(), old.catalog(), old.identifier(), old.options());
    }

    /** Such a table that is written to, until the rule has seen the write. */
    private static final class Unchecked extends ForebayTable {
        Unchecked(TableHandle table) {
            super(table);
        }

        @Override
        public Set<TableCapability> capabilities() {
            Set<TableCapability> all = EnumSet.copyOf(super.capabilities());
            all.add(TableCapability.ACCEPT_ANY_SCHEMA);
            return all;
        }
    }
}
