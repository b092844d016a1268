package dev.forebay.sources.run;

import dev.forebay.model.batch.ArrowSchemas;
import dev.forebay.model.batch.BatchStream;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.service.RowQueries;
import dev.forebay.model.table.Column;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.function.Consumer;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;

/** The query through which a table's rows pass before they land. It calls them {@code incoming}. */
public final class Select {
    private static final String INPUT = "incoming";

    private final RowQueries queries;
    private final String query;
    private final List<Column> inputs;
    private final List<Column> outputs = new ArrayList<>();

    /** Refuses a query that cannot run on such rows. */
    public Select(RowQueries queries, String query, List<Column> inputs) {
        this.queries = queries;
        this.query = query;
        this.inputs = inputs;
        try (BatchStream none = open(List.of())) {
            for (Field field : none.batch().getSchema().getFields()) {
                outputs.add(new Column(
                        outputs.size() + 1,
                        field.getName(),
                        "",
                        ArrowSchemas.typeOf(field).orElseThrow(),
                        true));
            }
            if (none.next() && none.batch().getRowCount() > 0) {
                throw new ForebayException(
                        ErrorCode.INVALID_DEFINITION,
                        "Its 'select' gives rows when none come in; it must read FROM incoming, and take each row by itself");
            }
        }
    }

    public List<Column> outputs() {
        return Collections.unmodifiableList(outputs);
    }

    /** Gives rows of the {@link #outputs}. */
    public void run(Collection<@Nullable Object[]> rows, Consumer<@Nullable Object[]> sink) {
        if (!rows.isEmpty()) {
            RowValues.forEach(open(rows.stream().map(Arrays::asList).toList()), outputs, sink);
        }
    }

    private BatchStream open(List<? extends List<?>> rows) {
        try {
            BatchStream result = queries.queryOver(query, INPUT, inputs, rows);
            List<Field> fields = result.batch().getSchema().getFields();
            if (!outputs.isEmpty()
                    && !fields.stream()
                            .map(field -> ArrowSchemas.typeOf(field).orElseThrow())
                            .toList()
                            .equals(outputs.stream().map(Column::type).toList())) {
                result.close();
                throw new ForebayException(ErrorCode.CONFLICT, "A table that it joins has other columns now");
            }
            return result;
        } catch (ForebayException failure) {
            throw new ForebayException(failure.code(), "Its 'select' fails: " + failure.getMessage(), failure);
        }
    }
}
