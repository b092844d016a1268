package dev.forebay.sql.query;

import dev.forebay.sql.syntax.ResultColumn;
import java.util.List;

/**
 * A query that may be run.
 *
 * @param prelude statements to run before it
 */
public record PlannedQuery(List<String> prelude, String sql, List<Input> inputs, List<ResultColumn> columns) {
    PlannedQuery withWholeInputs() {
        return new PlannedQuery(
                prelude,
                sql,
                inputs.stream()
                        .map(input -> Input.whole(input.name(), input.relation()))
                        .toList(),
                columns);
    }
}
