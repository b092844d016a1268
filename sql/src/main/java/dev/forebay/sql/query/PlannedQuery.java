package dev.forebay.sql.query;

import dev.forebay.sql.syntax.ResultColumn;
import java.util.List;

/**
 * A query that may be run.
 *
 * @param prelude statements to run before it
 */
public record PlannedQuery(
        List<String> prelude, String sql, QueryShape shape, List<Input> inputs, List<ResultColumn> columns) {
    /** One that we wrote ourselves, with no union and no order. */
    public PlannedQuery(String sql, List<Input> inputs, List<ResultColumn> columns) {
        this(List.of(), sql, QueryShape.PLAIN, inputs, columns);
    }

    /** Whether it reads a table's rows or changes other than by key. */
    public boolean scans() {
        return inputs.stream()
                .anyMatch(input -> input.relation() instanceof TableView view
                        && (view.kind() == TableView.Kind.SNAPSHOT || view.kind() == TableView.Kind.CHANGES)
                        && KeyedInput.of(input).isEmpty());
    }

    PlannedQuery withWholeInputs() {
        return new PlannedQuery(
                prelude,
                sql,
                shape,
                inputs.stream()
                        .map(input -> Input.whole(input.name(), input.relation()))
                        .toList(),
                columns);
    }
}
