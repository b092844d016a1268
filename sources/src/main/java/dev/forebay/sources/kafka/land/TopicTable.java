package dev.forebay.sources.kafka.land;

import dev.forebay.ingest.NewColumns;
import dev.forebay.master.sources.Source;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.service.Catalog;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.TableChange;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.table.TableOptions;
import dev.forebay.model.table.TableSpec;
import dev.forebay.sources.run.Delivery;
import dev.forebay.sources.run.Mirrors;
import dev.forebay.sources.run.SourceRun;
import dev.forebay.sources.run.SourceStopped;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Supplier;

/** A topic's table. Its id is saved with the offsets, since a new table of the same name lacks the records before them. */
public final class TopicTable {
    private final SourceRun run;
    private final TopicOptions options;
    private final Mirrors mirrors;

    TopicTable(SourceRun run, TopicOptions options) {
        this.run = run;
        this.options = options;
        mirrors = new Mirrors(run.means().catalog(), run.options().source());
    }

    /** Whether this is the table that the topic's records so far went to. */
    private static boolean isFilled(Source source, String topic, TableDefinition table) {
        return table.id().toString().equals(source.progress().saved().get(savedKey(topic)));
    }

    /** Whether a record that comes again leaves the table as it was. */
    public static boolean takesRepeats(TableDefinition table) {
        return table.isKeyed() && !table.isWide();
    }

    /** Why the topic that has been read so far cannot be read again. */
    public static Optional<String> againstRereading(Source source, TopicOptions options, Catalog catalog) {
        return catalog.find(options.table())
                .filter(table -> isFilled(source, options.topic(), table) && !takesRepeats(table))
                .map(table ->
                        "Reading topic %s again would count its records twice in table %s, which has no key or is wide; drop the table first"
                                .formatted(options.topic(), options.table()));
    }

    /** For a topic that is read from its beginning again. */
    public static void forget(String topic, Delivery delivery) {
        delivery.save(savedKey(topic), "");
        delivery.save(Selecting.savedKey(topic), "");
    }

    /** Empty until its first row comes. */
    Optional<TableDefinition> find() {
        Optional<TableDefinition> table = defining(() -> mirrors.find(options.table()));
        Source source = run.source();
        if (source.progress().saved().containsKey(savedKey(options.topic()))
                && table.filter(found -> isFilled(source, options.topic(), found))
                        .isEmpty()) {
            throw new SourceStopped(
                    "Topic %s: the table that it has filled so far was dropped, or is not %s. CALL resync('%s', '%1$s') reads the topic from its beginning"
                            .formatted(options.topic(), options.table(), source.name()));
        }
        return table.map(found -> defining(() -> {
            options.checkTakesTransactions(found.options());
            return found;
        }));
    }

    /** Makes the table, or gives it these columns. */
    TableDefinition fit(Optional<TableDefinition> found, List<Column> columns, List<String> key) {
        return defining(() -> found.isEmpty() ? create(columns, key) : alter(found.get(), columns));
    }

    void markFilled(TableDefinition table, Delivery delivery) {
        if (!isFilled(run.source(), options.topic(), table)) {
            delivery.save(savedKey(options.topic()), table.id().toString());
        }
    }

    private TableDefinition create(List<Column> columns, List<String> key) {
        TableSpec spec = mirrors.specOf(options.table(), columns, key, options.given());
        Map<String, String> with = new TreeMap<>(spec.options());
        with.putIfAbsent(TableOptions.UNKNOWN_FIELDS, "add");
        return mirrors.fit(new TableSpec(spec.name(), spec.columns(), key, spec.partitionedBy(), with));
    }

    private TableDefinition alter(TableDefinition found, List<Column> columns) {
        TableDefinition table = found;
        List<TableSpec.ColumnSpec> added = new ArrayList<>();
        for (int place = 0; place < columns.size(); place++) {
            Column column = columns.get(place);
            if (place >= found.columns().size()) {
                added.add(new TableSpec.ColumnSpec(column.name(), column.type(), true));
            } else if (!column.type().equals(found.columns().get(place).type())) {
                table = run.means()
                        .catalog()
                        .alterTable(table.name(), new TableChange.WidenColumn(column.name(), column.type()));
            }
        }
        table = NewColumns.add(run.means().catalog(), table, added);
        if (!table.id().equals(found.id()) || !namesOf(table.columns()).equals(namesOf(columns))) {
            throw new ForebayException(
                    ErrorCode.CONFLICT, "Table %s was changed by another meanwhile".formatted(table.name()));
        }
        return table;
    }

    private <T> T defining(Supplier<T> step) {
        try {
            return step.get();
        } catch (ForebayException failure) {
            throw Verdicts.isLasting(failure) ? options.stopped(failure.getMessage()) : failure;
        }
    }

    private static List<String> namesOf(List<Column> columns) {
        return columns.stream().map(Column::name).toList();
    }

    private static String savedKey(String topic) {
        return "table/" + topic;
    }
}
