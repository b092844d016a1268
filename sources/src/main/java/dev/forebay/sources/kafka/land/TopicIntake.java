package dev.forebay.sources.kafka.land;

import static java.util.Objects.requireNonNull;

import dev.forebay.model.table.Column;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.sources.kafka.format.Cells;
import dev.forebay.sources.kafka.format.RecordFormat;
import dev.forebay.sources.kafka.format.SchemaRegistry;
import dev.forebay.sources.run.Delivery;
import dev.forebay.sources.run.SourceOptions;
import dev.forebay.sources.run.SourceRun;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.function.Supplier;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/** Turns one topic's records into rows of a delivery. Each record ends as rows, as a dead letter, or as the reason for a stop. */
public final class TopicIntake {
    private static final int MAX_REASON_CHARACTERS = 800;

    private final SourceRun run;
    private final TopicOptions options;
    private final RecordFormat format;
    private final TopicTable table;
    private final DeadLetters deadLetters;
    private final List<Column> declared;
    private final Optional<Selecting> selecting;

    /**
     * @param count how many of the records the delivery now stands for
     * @param badRecord why the next one stops the source
     */
    public record Taken(int count, Optional<String> badRecord) {}

    public TopicIntake(
            SourceRun run, TopicOptions options, Supplier<SchemaRegistry> registry, DeadLetters deadLetters) {
        this.run = run;
        this.options = options;
        this.deadLetters = deadLetters;
        format = options.format(registry);
        table = new TopicTable(run, options);
        declared = options.declared(run.means().queries());
        selecting = options.hasSelect() ? Optional.of(new Selecting(run, options, declared)) : Optional.empty();
    }

    /** Stops the source if the table is not the one that it has filled. */
    public Optional<TableDefinition> table() {
        return table.find();
    }

    /** Takes some records, from the first on. The delivery must be committed before the next call. */
    public Taken take(List<ConsumerRecord<byte[], byte[]>> records, int partitions, Delivery delivery) {
        Optional<TableDefinition> found = table.find();
        found.ifPresent(existing -> table.markFilled(existing, delivery));
        if (found.isPresent()
                && options.isPlainJson()
                && selecting.isEmpty()
                && !lacksDeclared(found.get())
                && options.given().names(SourceOptions.EXCLUDE).isEmpty()) {
            int count =
                    new Batches(found.get(), run.means(), delivery).writeJson(records, options.metadata(found), format);
            if (count > 0) {
                return new Taken(count, Optional.empty());
            }
        }
        Verdicts verdicts = new Verdicts(options.stops());
        LastDeletes lastDeletes = new LastDeletes(run.source().progress().saved());
        Arrivals arrivals = new Arrivals(format, options, found, declared, lastDeletes);
        List<Arrival> read = arrivals.read(records, verdicts);
        Optional<List<Arrival>> selected = selecting.isEmpty()
                ? Optional.of(read)
                : selecting.get().apply(read, arrivals.key(), verdicts, delivery);
        if (selected.isEmpty()) {
            return take(records.subList(0, arrivals.count() / 2), partitions, delivery);
        }
        if (arrivals.isTruncation() && found.isPresent()) {
            verdicts.attempt(0, () -> checkCanTruncate(found.get(), partitions));
            if (verdicts.admits(0)) {
                new Batches(found.get(), run.means(), delivery).deleteAll();
            }
        }
        land(selected.get(), found, arrivals.key(), verdicts, delivery);
        SortedMap<Integer, String> bad = verdicts.reasons();
        boolean stops = !bad.isEmpty() && options.stops();
        lastDeletes.save(records.subList(0, stops ? bad.firstKey() : arrivals.count()), delivery);
        if (stops) {
            String reason = requireNonNull(bad.get(bad.firstKey()));
            return new Taken(
                    bad.firstKey(), Optional.of(reason.substring(0, Math.min(reason.length(), MAX_REASON_CHARACTERS))));
        } else if (!bad.isEmpty()) {
            deadLetters.add(records, bad, delivery);
        }
        return new Taken(arrivals.count(), Optional.empty());
    }

    private void land(
            List<Arrival> arrivals,
            Optional<TableDefinition> found,
            List<String> key,
            Verdicts verdicts,
            Delivery delivery) {
        Fitting fitting =
                new Fitting(found, options, key, selecting.isEmpty() ? declared : List.of(), new Guesses(arrivals));
        List<Landing> landings = fitting.fit(arrivals, verdicts);
        // With no table and no rows, there is nothing for a delete to remove.
        if (landings.stream()
                .flatMap(landing -> landing.rows().stream())
                .anyMatch(row -> found.isPresent() || !row.deletes())) {
            List<Column> columns = fitting.columns();
            if (columns.isEmpty()) {
                landings.forEach(landing -> verdicts.attempt(landing.record(), () -> {
                    throw Cells.bad("it has no field with a value, so no table can be made for it");
                }));
                return;
            }
            TableDefinition fitted = table.fit(found, columns, key);
            table.markFilled(fitted, delivery);
            new Batches(fitted, run.means(), delivery).write(landings, verdicts);
        }
    }

    /** The way straight to vectors would pass over a field such as {@code _time} until it has its column. */
    private boolean lacksDeclared(TableDefinition found) {
        return found.options().addsUnknownFields()
                && declared.stream()
                        .anyMatch(column -> found.findColumn(column.name()).isEmpty());
    }

    private static void checkCanTruncate(TableDefinition table, int partitions) {
        if (partitions > 1) {
            throw Cells.bad(
                    "it is a truncation, and in a topic of several partitions nothing tells which rows came before it");
        } else if (!table.isKeyed() || table.orderingColumn().isPresent()) {
            throw Cells.bad("it is a truncation, which needs a table with a key and no 'ordering'");
        }
    }
}
