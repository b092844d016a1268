package dev.forebay.sources.kafka.land;

import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.ColumnType;
import dev.forebay.model.table.TableAlterations;
import dev.forebay.model.table.TableChange;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.table.TableOptions;
import dev.forebay.sources.kafka.format.Cells;
import dev.forebay.sources.kafka.format.Fields;
import dev.forebay.sources.run.SourceOptions;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Fits a run's rows to a table, or to the one that they will make, and refuses what that table surely would. */
final class Fitting {
    private final Draft draft;
    private final List<String> key;
    private final Optional<String> ordering;
    private final List<String> requiredInRows = new ArrayList<>();
    private final List<String> requiredInDeletes = new ArrayList<>();
    private final boolean deletesNeedAllFields;

    Fitting(
            Optional<TableDefinition> table,
            TopicOptions options,
            List<String> key,
            List<Column> declared,
            Guesses guesses) {
        this.key = key;
        TableOptions with = table.map(TableDefinition::options)
                .orElseGet(() -> new TableOptions(options.given().under(SourceOptions.WITH)));
        // The option is about the fields that come after the first.
        Draft.UnknownFields unknown = table.isEmpty() || with.addsUnknownFields()
                ? Draft.UnknownFields.ADD
                : with.ignoresUnknownFields() ? Draft.UnknownFields.IGNORE : Draft.UnknownFields.REFUSE;
        draft = new Draft(
                table.map(TableDefinition::columns).orElse(List.of()),
                declared,
                unknown,
                (column, wider) ->
                        table.map(found -> mayWiden(found, column, wider)).orElse(true),
                guesses);
        ordering = with.ordering();
        Predicate<String> isGenerated = name -> table.flatMap(found -> found.findColumn(name))
                .filter(Column::isGenerated)
                .isPresent();
        key.stream().filter(isGenerated.negate()).forEach(requiredInDeletes::add);
        Stream.of(
                        key.stream(),
                        ordering.stream(),
                        draft.columns().stream()
                                .filter(column -> !column.nullable())
                                .map(Column::name))
                .flatMap(names -> names)
                .filter(isGenerated.negate())
                .distinct()
                .forEach(requiredInRows::add);
        deletesNeedAllFields = Stream.concat(key.stream(), ordering.stream()).anyMatch(isGenerated);
    }

    /** As the rows so far need them. */
    List<Column> columns() {
        draft.addDeclared();
        return draft.columns();
    }

    List<Landing> fit(List<Arrival> arrivals, Verdicts verdicts) {
        List<Landing> landings = new ArrayList<>();
        for (Arrival arrival : arrivals) {
            verdicts.attempt(
                    arrival.record(),
                    () -> draft.atomically(() -> {
                        List<Row> rows = new ArrayList<>();
                        for (Fields fields : arrival.deletes()) {
                            rows.add(having(
                                    requiredInDeletes, draft.fit(fields, name -> countsInDelete(name, arrival), true)));
                        }
                        for (Fields fields : arrival.rows()) {
                            rows.add(having(requiredInRows, draft.fit(fields, any -> true, false)));
                        }
                        landings.add(new Landing(arrival.record(), rows));
                    }));
        }
        return landings;
    }

    /** Beside the key, Debezium's old row may hold zeros that stand for nothing. As an ordering value, such a one would lose. */
    private boolean countsInDelete(String name, Arrival arrival) {
        if (key.stream().anyMatch(name::equalsIgnoreCase)) {
            return true;
        } else if (ordering.filter(name::equalsIgnoreCase).isPresent()) {
            return !arrival.change().isCaptured() || Metadata.isColumn(name);
        }
        return deletesNeedAllFields && draft.placeOf(name) >= 0;
    }

    private Row having(List<String> required, Row row) {
        for (String name : required) {
            int place = draft.placeOf(name);
            if (place < 0 || row.at(place) == null) {
                String role = key.contains(name)
                        ? "part of the key"
                        : ordering.filter(name::equalsIgnoreCase).isPresent() ? "the ordering column" : "NOT NULL";
                throw Cells.bad("column '%s': the value is missing or NULL, and it is %s".formatted(name, role));
            }
        }
        return row;
    }

    private static boolean mayWiden(TableDefinition table, Column column, ColumnType wider) {
        try {
            return table.findColumn(column.name()).isEmpty()
                    || !TableAlterations.apply(table, new TableChange.WidenColumn(column.name(), wider))
                            .equals(table);
        } catch (ForebayException fixed) {
            return false;
        }
    }
}
