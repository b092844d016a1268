package dev.forebay.sql.view.flow;

import dev.forebay.model.batch.ArrowSchemas;
import dev.forebay.model.batch.Layout;
import dev.forebay.sql.view.plan.Var;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import org.apache.arrow.vector.types.pojo.Schema;

/** Which var each cell of some rows holds. */
record Places(List<Var> vars) {
    /** Each var once. */
    @SafeVarargs
    @SuppressWarnings("varargs") // The array is only read.
    static Places having(Collection<Var>... groups) {
        return new Places(
                Arrays.stream(groups).flatMap(Collection::stream).distinct().toList());
    }

    int[] of(List<Var> some) {
        return some.stream().mapToInt(vars::indexOf).toArray();
    }

    Schema schema() {
        return new Schema(vars.stream()
                .map(var -> ArrowSchemas.field(var.name(), var.type()))
                .toList());
    }

    List<Layout> layouts() {
        return Layout.of(schema());
    }
}
