package dev.forebay.sql.view.plan;

import dev.forebay.model.table.Column;
import dev.forebay.model.table.TableDefinition;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** A query as the steps that can be kept up from changes. */
public sealed interface Step {
    /** All that it can give. Only those that are needed are ever worked out. */
    List<Var> vars();

    /**
     * One reference to a table.
     *
     * @param table as it is now
     * @param columns as they were when the view was made, one for each var
     */
    record Scan(TableDefinition table, List<Column> columns, List<Var> vars) implements Step {}

    /** DuckDB's SQL for one value of a row. */
    record Expression(String sql, Set<Var> reads) {}

    record Compute(Step input, Var target, Expression value) implements Step {
        @Override
        public List<Var> vars() {
            return both(input.vars(), List.of(target));
        }
    }

    record Filter(Step input, Expression condition) implements Step {
        @Override
        public List<Var> vars() {
            return input.vars();
        }
    }

    record Equality(Var left, Var right, boolean matchesNull) {}

    /** @param outer whether a left row with no partner stays */
    record Join(Step left, Step right, List<Equality> on, boolean outer) implements Step {
        @Override
        public List<Var> vars() {
            return both(left.vars(), right.vars());
        }
    }

    /** With no keys and {@code evenIfEmpty}, it always has one row. */
    record Group(Step input, List<Var> keys, List<Aggregate> aggregates, boolean evenIfEmpty) implements Step {
        @Override
        public List<Var> vars() {
            return both(
                    keys,
                    aggregates.stream().flatMap(each -> each.targets().stream()).toList());
        }
    }

    /** A {@code row_number()} that no filter has asked to be 1 yet. No finished plan has one. */
    record Ranked(Step input, List<Var> partition, List<Order> order, Var rank) implements Step {
        @Override
        public List<Var> vars() {
            return both(input.vars(), List.of(rank));
        }
    }

    /** @param sides each with one var, of the same type, for each of the union's */
    record Union(List<Relation> sides, List<Var> vars) implements Step {}

    /** A step with the columns that a query gives of it, in their order. */
    record Relation(Step step, List<Var> columns) {}

    record Order(Var by, boolean descending, boolean nullsFirst) {}

    /** What a group works out from its rows. */
    sealed interface Aggregate {
        List<Var> targets();
    }

    enum Function {
        COUNT,
        SUM,
        AVERAGE
    }

    /** @param argument none to count rows */
    record Total(Function function, List<Var> argument, boolean distinct, Var target) implements Aggregate {
        @Override
        public List<Var> targets() {
            return List.of(target);
        }
    }

    /**
     * Values of the group's first row in some order.
     *
     * @param required a row with NULL in one of these does not count
     */
    record First(List<Order> order, List<Var> required, List<Var> values, List<Var> targets) implements Aggregate {}

    private static List<Var> both(List<Var> some, List<Var> more) {
        return Stream.concat(some.stream(), more.stream()).toList();
    }
}
