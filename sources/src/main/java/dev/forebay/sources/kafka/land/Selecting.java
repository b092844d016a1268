package dev.forebay.sources.kafka.land;

import static java.util.Objects.requireNonNull;

import dev.forebay.model.batch.ArrowSchemas;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.ColumnType;
import dev.forebay.model.table.Names;
import dev.forebay.model.table.TableSpec;
import dev.forebay.model.value.Values;
import dev.forebay.sources.kafka.format.Cells;
import dev.forebay.sources.kafka.format.Change;
import dev.forebay.sources.kafka.format.Fields;
import dev.forebay.sources.kafka.format.JsonTree;
import dev.forebay.sources.run.Delivery;
import dev.forebay.sources.run.Select;
import dev.forebay.sources.run.SourceOptions;
import dev.forebay.sources.run.SourceRun;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/**
 * Passes rows through a topic's select. The columns of {@code incoming} are saved with the offsets, so that a field which the
 * next records lack is still there for the query.
 */
final class Selecting {
    /** Tells which row a result is of. */
    static final Column PLACE =
            new Column(TableSpec.MAX_COLUMNS + 1, "forebay place", "", ColumnType.Scalar.INTEGER, true);

    private static final long MAX_RESULT_BYTES = 32 << 20;

    private final SourceRun run;
    private final TopicOptions options;
    private final List<Column> declared;
    private final String query;
    private List<Column> inputs;
    private @Nullable Select select;
    private long resultBytes;

    private record Input(Arrival arrival, Row row) {}

    Selecting(SourceRun run, TopicOptions options, List<Column> declared) {
        this.run = run;
        this.options = options;
        this.declared = declared;
        query = options.given().find(SourceOptions.SELECT).orElseThrow().replaceFirst("[;\\s]+$", "");
        String saved = run.source().progress().saved().get(savedKey(options.topic()));
        inputs = saved == null ? List.of() : parse(saved);
    }

    static String savedKey(String topic) {
        return "incoming/" + topic;
    }

    /**
     * Deletes pass as they are.
     *
     * @return empty if the results are too large to hold, and there are several records to divide
     */
    Optional<List<Arrival>> apply(List<Arrival> arrivals, List<String> key, Verdicts verdicts, Delivery delivery) {
        Draft draft =
                new Draft(inputs, declared, Draft.UnknownFields.ADD, (column, wider) -> true, new Guesses(arrivals));
        List<Input> rows = new ArrayList<>();
        for (Arrival arrival : arrivals) {
            verdicts.attempt(
                    arrival.record(),
                    () -> draft.atomically(() ->
                            arrival.rows().forEach(fields -> rows.add(new Input(arrival, fit(draft, fields))))));
        }
        Map<Integer, List<Fields>> results = new HashMap<>();
        if (!rows.isEmpty()) {
            draft.addDeclared();
            if (select == null || !draft.columns().equals(inputs)) {
                inputs = draft.columns();
                select = prepare();
                delivery.save(
                        savedKey(options.topic()),
                        Values.toText(ArrowSchemas.of(inputs).serializeAsMessage()));
            }
            Select prepared = select;
            resultBytes = 0;
            verdicts.halving(
                    rows,
                    input -> input.arrival().record(),
                    some -> results.putAll(evaluate(prepared, some)),
                    this::isOfRows);
            if (resultBytes > MAX_RESULT_BYTES) {
                if (arrivals.size() > 1) {
                    return Optional.empty();
                }
                verdicts.attempt(arrivals.get(0).record(), () -> {
                    throw Cells.bad("the 'select' gives more than %d MiB for it".formatted(MAX_RESULT_BYTES >> 20));
                });
            }
        }
        List<Arrival> selected = new ArrayList<>();
        for (Arrival arrival : arrivals) {
            verdicts.attempt(
                    arrival.record(),
                    () -> selected.add(after(arrival, results.getOrDefault(arrival.record(), List.of()), key)));
        }
        return Optional.of(selected);
    }

    private static Row fit(Draft draft, Fields fields) {
        for (Map.Entry<String, @Nullable Object> field : fields.values().entrySet()) {
            if (field.getValue() == Cells.Unchanged.VALUE) {
                throw Cells.bad(
                        "Debezium left out the unchanged value of '%s', which a 'select' cannot do without; 'exclude' the field, or give its table REPLICA IDENTITY FULL"
                                .formatted(field.getKey()));
            }
        }
        return draft.fit(fields, any -> true, false);
    }

    /** A captured row must stay where its later delete will look, and must go if a change takes it out of the filter. */
    private static Arrival after(Arrival arrival, List<Fields> results, List<String> key) {
        for (Fields result : arrival.change().isCaptured() ? results : List.<Fields>of()) {
            for (String name : key) {
                Object given = arrival.rows().get(0).find(name);
                ColumnType type = result.types().getOrDefault(name, ColumnType.Scalar.VARCHAR);
                Object kept = result.find(name);
                if (given != null
                        && (kept == null
                                || !JsonTree.write(Cells.as(type, given))
                                        .equals(JsonTree.write(Cells.as(type, kept))))) {
                    throw Cells.bad("the 'select' must give the key column '%s' unchanged".formatted(name));
                }
            }
        }
        // A later snapshot, or a compacted topic, gives a row that has changed as an insert.
        boolean mayReplace = arrival.change().isCaptured()
                && !key.isEmpty()
                && arrival.rows().stream().allMatch(row -> key.stream().allMatch(name -> row.find(name) != null));
        boolean hasLeft = results.isEmpty() && (mayReplace || arrival.change().kind() == Change.Kind.UPDATE);
        List<Fields> deletes = hasLeft
                ? Stream.concat(arrival.deletes().stream(), arrival.rows().stream())
                        .toList()
                : arrival.deletes();
        return new Arrival(arrival.record(), arrival.change(), deletes, results);
    }

    private Map<Integer, List<Fields>> evaluate(Select prepared, List<Input> some) {
        List<@Nullable Object[]> rows = new ArrayList<>();
        for (Input input : some) {
            @Nullable Object[] row = new Object[inputs.size() + 1];
            for (int place = 0; place < inputs.size(); place++) {
                Object value = input.row().at(place);
                // A later row may have widened the column.
                row[place] =
                        value instanceof Number ? Cells.as(inputs.get(place).type(), value) : value;
            }
            row[inputs.size()] = input.arrival().record();
            rows.add(row);
        }
        List<Column> outputs = prepared.outputs().subList(1, prepared.outputs().size());
        Map<String, ColumnType> types =
                outputs.stream().collect(Collectors.toMap(Column::name, Column::type, (one, other) -> one));
        Map<Integer, List<Fields>> results = new HashMap<>();
        prepared.run(rows, result -> {
            resultBytes += Cells.weightOf(Arrays.asList(result));
            if (resultBytes <= MAX_RESULT_BYTES) {
                Fields fields = new Fields(new LinkedHashMap<>(), types, Map.of());
                for (int nth = 0; nth < outputs.size(); nth++) {
                    fields.values()
                            .put(
                                    outputs.get(nth).name(),
                                    cellOf(outputs.get(nth).type(), result[nth + 1]));
                }
                results.computeIfAbsent((Integer) requireNonNull(result[0]), any -> new ArrayList<>())
                        .add(fields);
            }
        });
        return results;
    }

    private static @Nullable Object cellOf(ColumnType type, @Nullable Object value) {
        if (value instanceof String text && type == ColumnType.Scalar.JSON) {
            return new Cells.Json(text);
        }
        return value != null && type.isNested() ? new Cells.Typed(value) : value;
    }

    /** A query that fails with no rows as well, as when a dimension is gone, stops the source and blames no record. */
    private boolean isOfRows(ForebayException failure) {
        if (!Set.of(ErrorCode.QUERY_FAILED, ErrorCode.INVALID_ROW, ErrorCode.INVALID_ARGUMENT, ErrorCode.NOT_FOUND)
                .contains(failure.code())) {
            return false;
        }
        prepare();
        return true;
    }

    /**
     * A join gives its rows in any order, and the last change of a key must win. So the query runs for each row by itself,
     * beside that row's place; DuckDB turns that into one plan for them all.
     */
    private Select prepare() {
        String place = "arrived." + Names.quote(PLACE.name());
        String fields = inputs.stream()
                .map(column -> "arrived.%1$s AS %1$s".formatted(Names.quote(column.name())))
                .collect(Collectors.joining(", "));
        String forEachRow =
                "SELECT %s, landed.* FROM incoming AS arrived, LATERAL (WITH incoming AS (SELECT %s WHERE %1$s IS NOT NULL) SELECT * FROM (\n%s\n)) AS landed"
                        .formatted(place, fields, query);
        try {
            // First as it was written, so that an error quotes only that.
            Select unused = new Select(run.means().queries(), query, inputs);
            return new Select(
                    run.means().queries(),
                    forEachRow,
                    Stream.concat(inputs.stream(), Stream.of(PLACE)).toList());
        } catch (ForebayException failure) {
            throw Verdicts.isLasting(failure)
                    ? options.stopped(failure.getMessage()
                            + ". A field that no record has had yet must be named in the option 'columns'")
                    : failure;
        }
    }

    /** A type that has been declared since takes the saved one's place. */
    private List<Column> parse(String saved) {
        List<Column> columns = new ArrayList<>();
        for (Field field : Schema.deserializeMessage(
                        ByteBuffer.wrap(Base64.getDecoder().decode(saved)))
                .getFields()) {
            ColumnType type = declared.stream()
                    .filter(column -> column.name().equalsIgnoreCase(field.getName()))
                    .map(Column::type)
                    .findFirst()
                    .orElse(ArrowSchemas.typeOf(field).orElseThrow());
            columns.add(new Column(columns.size() + 1, field.getName(), "", type, true));
        }
        return columns;
    }
}
