package dev.forebay.presto;

import static java.util.Objects.requireNonNull;

import com.facebook.presto.spi.ConnectorPlanOptimizer;
import com.facebook.presto.spi.ConnectorPlanRewriter;
import com.facebook.presto.spi.ConnectorSession;
import com.facebook.presto.spi.TableHandle;
import com.facebook.presto.spi.VariableAllocator;
import com.facebook.presto.spi.plan.LimitNode;
import com.facebook.presto.spi.plan.PlanNode;
import com.facebook.presto.spi.plan.PlanNodeIdAllocator;
import com.facebook.presto.spi.plan.ProjectNode;
import com.facebook.presto.spi.plan.TableScanNode;
import java.util.List;
import java.util.Optional;

/** Tells each scan, once the plan is final, which columns are still wanted and what limit stands right above it. */
final class ScanNarrowing implements ConnectorPlanOptimizer {
    @Override
    public PlanNode optimize(
            PlanNode plan, ConnectorSession session, VariableAllocator variables, PlanNodeIdAllocator ids) {
        return ConnectorPlanRewriter.rewriteWith(new Rewriter(), plan, Scan.NO_LIMIT);
    }

    /** Its context is the limit, which passes through projections and nothing else. */
    private static final class Rewriter extends ConnectorPlanRewriter<Long> {
        @Override
        public PlanNode visitPlan(PlanNode node, RewriteContext<Long> context) {
            return context.defaultRewrite(node, Scan.NO_LIMIT);
        }

        @Override
        public PlanNode visitLimit(LimitNode node, RewriteContext<Long> context) {
            return context.defaultRewrite(node, node.getCount());
        }

        @Override
        public PlanNode visitProject(ProjectNode node, RewriteContext<Long> context) {
            return context.defaultRewrite(node, context.get());
        }

        @Override
        public PlanNode visitTableScan(TableScanNode node, RewriteContext<Long> context) {
            TableHandle table = node.getTable();
            if (!(table.getLayout().orElse(null) instanceof Scan scan)) {
                return node;
            }
            List<String> columns = node.getOutputVariables().stream()
                    .map(variable -> ColumnRef.nameOf(
                            requireNonNull(node.getAssignments().get(variable))))
                    .distinct()
                    .toList();
            Scan narrowed = new Scan(scan.table(), columns, scan.constraint(), context.get());
            return new TableScanNode(
                    node.getSourceLocation(),
                    node.getId(),
                    new TableHandle(
                            table.getConnectorId(),
                            table.getConnectorHandle(),
                            table.getTransaction(),
                            Optional.of(narrowed)),
                    node.getOutputVariables(),
                    node.getAssignments(),
                    node.getTableConstraints(),
                    node.getCurrentConstraint(),
                    node.getEnforcedConstraint(),
                    node.getCteMaterializationInfo());
        }
    }
}
