package dev.forebay.model.table;

import static java.util.Objects.requireNonNull;

import dev.forebay.model.error.ForebayException;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/** How a table's generated columns hang on its others. */
public final class GeneratedColumns {
    private GeneratedColumns() {}

    /** In an order in which they can be computed. */
    public static List<Column> of(TableDefinition table) {
        return table.columns().stream().filter(Column::isGenerated).toList();
    }

    public static boolean anyAmong(List<Column> columns) {
        return columns.stream().anyMatch(Column::isGenerated);
    }

    /** The columns that are not generated. */
    public static List<Column> given(TableDefinition table) {
        return table.columns().stream().filter(column -> !column.isGenerated()).toList();
    }

    /** The columns of a row of so many values with no names: all, or else all but the generated ones. */
    public static List<Column> inRowOf(TableDefinition table, int values) {
        return values >= table.columns().size() ? table.columns() : given(table);
    }

    public static List<Column> inputsOf(TableDefinition table, Column generated) {
        return requireNonNull(generated.expression()).inputs().stream()
                .map(table::column)
                .toList();
    }

    /**
     * The written columns outside the key that a generated column reads, also through others. In a wide table they
     * change together, and it changes with them.
     */
    public static List<Column> mergedInputsOf(TableDefinition table, Column generated) {
        Set<Column> read = new HashSet<>(inputsOf(table, generated));
        for (int place = table.indexOf(generated) - 1; place >= 0; place--) {
            Column earlier = table.columns().get(place);
            if (earlier.isGenerated()
                    && read.contains(earlier)
                    && !table.primaryKey().contains(earlier)) {
                read.addAll(inputsOf(table, earlier));
            }
        }
        return given(table).stream()
                .filter(column -> read.contains(column) && !table.primaryKey().contains(column))
                .toList();
    }

    /** Whether a delete's own value for this column counts, since it tells which row goes. */
    public static boolean namesDeletedRow(TableDefinition table, Column generated) {
        return !table.isKeyed()
                || table.primaryKey().contains(generated)
                || table.orderingColumn().equals(Optional.of(generated));
    }

    static Optional<Column> readerOf(TableDefinition table, Column input) {
        return of(table).stream()
                .filter(column -> inputsOf(table, column).contains(input))
                .findFirst();
    }

    static void check(TableDefinition table, Function<String, ForebayException> refusal) {
        for (Column column : of(table)) {
            Function<String, ForebayException> about =
                    reason -> refusal.apply("the generated column '%s' %s".formatted(column.name(), reason));
            if (table.isRawTopic()) {
                throw about.apply("cannot be in a raw topic");
            }
            table.options().wide().ifPresent(wide -> checkMerges(table, wide, column, about));
        }
    }

    /** It is computed before the merge, from the write alone. */
    private static void checkMerges(
            TableDefinition table, WideOptions wide, Column column, Function<String, ForebayException> refusal) {
        if (streamOf(table, wide, column).isPresent()
                || wide.aggregateOf(column).isPresent()
                || table.orderingColumn().equals(Optional.of(column))) {
            throw refusal.apply(
                    "follows the columns that it reads, so in a wide table no stream, aggregate or 'ordering' can name it");
        }
        List<Column> inputs = mergedInputsOf(table, column);
        for (Column input : inputs) {
            Optional<String> stream = streamOf(table, wide, input);
            if (wide.aggregateOf(input).isPresent()) {
                throw refusal.apply("cannot read the aggregate '%s'".formatted(input.name()));
            }
            if (!stream.equals(streamOf(table, wide, inputs.get(0)))) {
                throw refusal.apply("cannot read both '%s' and '%s', which are not of one stream"
                        .formatted(inputs.get(0).name(), input.name()));
            }
            if (stream.isPresent() && !column.nullable()) {
                throw refusal.apply("cannot be NOT NULL or in the key, since another stream than '%s' may write first"
                        .formatted(stream.get()));
            }
        }
    }

    private static Optional<String> streamOf(TableDefinition table, WideOptions wide, Column column) {
        return wide.streams().stream()
                .filter(share -> share.columns().stream().map(table::column).anyMatch(column::equals))
                .map(WideOptions.Share::stream)
                .findFirst();
    }
}
