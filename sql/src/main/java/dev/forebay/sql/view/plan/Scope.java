package dev.forebay.sql.view.plan;

import com.fasterxml.jackson.databind.JsonNode;
import dev.forebay.model.table.Names;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The columns that a FROM clause offers, by name. */
record Scope(Step step, List<Scope.Named> columns) {
    /**
     * @param qualifier the spellings of its relation: {@code t} and perhaps {@code db.t}
     * @param needsQualifier whether USING has put one column in the place of this and its partner
     */
    record Named(List<List<String>> qualifier, String name, Var var, boolean needsQualifier) {
        boolean is(String other) {
            return Names.fold(name).equals(Names.fold(other));
        }

        boolean isOf(List<String> relation) {
            return relation.isEmpty()
                    ? !needsQualifier
                    : qualifier.contains(relation.stream().map(Names::fold).toList());
        }
    }

    /** @param renamed new names for its first columns */
    static Scope of(Step step, List<String> names, List<Var> vars, List<List<String>> qualifier, List<String> renamed) {
        List<List<String>> folded = qualifier.stream()
                .map(parts -> parts.stream().map(Names::fold).toList())
                .toList();
        List<Named> columns = new ArrayList<>();
        for (int i = 0; i < vars.size(); i++) {
            columns.add(new Named(folded, i < renamed.size() ? renamed.get(i) : names.get(i), vars.get(i), false));
        }
        return new Scope(step, columns);
    }

    List<String> names() {
        return columns.stream().map(Named::name).toList();
    }

    List<Var> vars() {
        return columns.stream().map(Named::var).toList();
    }

    Scope over(Step other) {
        return new Scope(other, columns);
    }

    Optional<Named> find(List<String> relation, String name) {
        return columns.stream()
                .filter(column -> column.isOf(relation) && column.is(name))
                .findFirst();
    }

    /** A reference with a var in the place of its column. The parts after that are fields of a struct. */
    Optional<JsonNode> resolve(List<String> parts) {
        for (int qualifying = Math.min(2, parts.size() - 1); qualifying >= 0; qualifying--) {
            Optional<Named> found = find(parts.subList(0, qualifying), parts.get(qualifying));
            if (found.isPresent()) {
                return Optional.of(Trees.column(Stream.concat(
                                Stream.of(found.get().var.name()),
                                parts.stream().skip(qualifying + 1L))
                        .toList()));
            }
        }
        return Optional.empty();
    }
}
