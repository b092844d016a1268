package dev.forebay.model.table;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a generated column holds. Only CREATE TABLE makes one, once it has found the SQL safe to run.
 *
 * @param sql in DuckDB's dialect. Its value is cast to the column's type.
 * @param inputs the names of the columns that it reads. A generated one comes before this column.
 * @param formula the same without DuckDB, if it has such a form
 */
public record ColumnExpression(
        String sql, List<String> inputs, @Nullable Formula formula) {
    public ColumnExpression {
        inputs = List.copyOf(inputs);
    }

    static ColumnExpression read(JsonNode json) {
        List<String> inputs = new ArrayList<>();
        json.required("inputs").forEach(input -> inputs.add(input.asText()));
        List<Formula.Step> steps = new ArrayList<>();
        for (JsonNode step : json.path("steps")) {
            steps.add(new Formula.Step(
                    Formula.Kind.valueOf(step.required(0).asText()),
                    Long.parseLong(step.required(1).asText()),
                    Long.parseLong(step.required(2).asText())));
        }
        return new ColumnExpression(
                json.required("sql").asText(),
                inputs,
                json.has("steps") ? new Formula(steps, json.required("pattern").asText()) : null);
    }

    void write(ObjectNode json) {
        inputs.forEach(json.put("sql", sql).putArray("inputs")::add);
        if (formula != null) {
            ArrayNode steps = json.put("pattern", formula.pattern()).putArray("steps");
            // As text, which no reader of JSON rounds.
            formula.steps()
                    .forEach(step -> steps.addArray()
                            .add(step.kind().name())
                            .add(Long.toString(step.first()))
                            .add(Long.toString(step.second())));
        }
    }
}
