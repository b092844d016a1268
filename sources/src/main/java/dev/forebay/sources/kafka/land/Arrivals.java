package dev.forebay.sources.kafka.land;

import dev.forebay.model.table.ChangeColumn;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.Names;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.value.Values;
import dev.forebay.sources.kafka.format.Cells;
import dev.forebay.sources.kafka.format.Change;
import dev.forebay.sources.kafka.format.Fields;
import dev.forebay.sources.kafka.format.JsonTree;
import dev.forebay.sources.kafka.format.RecordFormat;
import dev.forebay.sources.run.SourceOptions;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/** Reads a run of one topic's records, as far as memory allows. A truncation is a run by itself, since it reads the table. */
final class Arrivals {
    private static final long MAX_HEAP_BYTES = 24 << 20;
    private static final int USUAL_COLUMNS = 100;

    private final RecordFormat format;
    private final Set<Metadata> metadata;
    private final Set<String> excluded;
    private final boolean isPlainJson;
    private final Map<String, ChangeColumn> changeColumns = new HashMap<>();
    private final List<Arrival> arrivals = new ArrayList<>();
    private final long rowBytes;
    private final LastDeletes lastDeletes;

    /** Null until the first row tells. */
    private @Nullable List<String> key;

    private long heapBytes;
    private int count;
    private int truncation = -1;

    Arrivals(
            RecordFormat format,
            TopicOptions options,
            Optional<TableDefinition> table,
            List<Column> declared,
            LastDeletes lastDeletes) {
        this.format = format;
        this.lastDeletes = lastDeletes;
        metadata = options.metadata(table);
        isPlainJson = options.isPlainJson();
        rowBytes =
                (long) Long.BYTES * table.map(found -> found.columns().size()).orElse(USUAL_COLUMNS);
        SourceOptions given = options.given();
        excluded = given.names(SourceOptions.EXCLUDE).stream().map(Names::fold).collect(Collectors.toSet());
        key = table.map(found -> found.primaryKey().stream().map(Column::name).toList())
                .orElse(
                        isPlainJson || given.find(SourceOptions.KEY).isPresent()
                                ? given.names(SourceOptions.KEY)
                                : null);
        Set<String> columns = new HashSet<>();
        declared.forEach(column -> columns.add(Names.fold(column.name())));
        table.filter(any -> !options.hasSelect())
                .ifPresent(found -> found.columns().forEach(column -> columns.add(Names.fold(column.name()))));
        for (ChangeColumn added : ChangeColumn.values()) {
            String name = "_" + Names.fold(added.name());
            while (columns.contains(name)) {
                name = "_" + name;
            }
            changeColumns.put(name, added);
        }
    }

    List<Arrival> read(List<ConsumerRecord<byte[], byte[]>> records, Verdicts verdicts) {
        while (count < records.size() && verdicts.admits(count) && heapBytes < MAX_HEAP_BYTES && truncation < 0) {
            verdicts.attempt(count, () -> read(records.get(count)));
            count++;
        }
        return arrivals;
    }

    /** How many records the run has. */
    int count() {
        return truncation > 0 ? truncation : count;
    }

    boolean isTruncation() {
        return truncation == 0;
    }

    /** Of the table, or of the one that is to be made. */
    List<String> key() {
        return key == null ? List.of() : key;
    }

    private void read(ConsumerRecord<byte[], byte[]> record) {
        if (lastDeletes.isRepeatedBy(record)) {
            return;
        }
        Change change = record.value() == null
                ? new Change(Change.Kind.DELETE, Fields.none(), Fields.none(), false)
                : withOperation(format.read(record.value()));
        if (change.kind() == Change.Kind.TRUNCATE) {
            truncation = count;
            return;
        }
        if (key == null
                && change.kind() == Change.Kind.DELETE
                && change.row().values().isEmpty()) {
            // There is no table and no row yet.
            return;
        }
        key = key == null ? keyOf(record, change) : key;
        if (key.isEmpty() && change.kind() != Change.Kind.INSERT) {
            throw Cells.bad("it is %s, which needs a table with a key; see the option 'key'"
                    .formatted(
                            record.value() == null
                                    ? "a tombstone"
                                    : change.kind() == Change.Kind.DELETE ? "a delete" : "an update"));
        }
        if (change.kind() == Change.Kind.DELETE) {
            Fields row = change.row().values().isEmpty() ? fromKey(record) : change.row();
            arrivals.add(new Arrival(count, change, List.of(completed(row, record)), List.of()));
            if (change.isCaptured()) {
                lastDeletes.add(count, record);
            }
        } else {
            List<Fields> deletes = hasOtherKey(change) ? List.of(completed(change.before(), record)) : List.of();
            arrivals.add(new Arrival(count, change, deletes, List.of(completed(change.row(), record))));
        }
    }

    /** Plain JSON has the fields of the incremental view, as on every other way in. */
    private Change withOperation(Change change) {
        if (!isPlainJson) {
            return change;
        }
        Change.Kind kind = Change.Kind.INSERT;
        for (var fields = change.row().values().entrySet().iterator(); fields.hasNext(); ) {
            Map.Entry<String, @Nullable Object> field = fields.next();
            ChangeColumn added = field.getKey().startsWith("_") ? changeColumns.get(Names.fold(field.getKey())) : null;
            Object value = field.getValue();
            if (added == ChangeColumn.OP && value != null && !excluded.contains(Names.fold(field.getKey()))) {
                kind = switch (Names.fold(value.toString())) {
                    case ChangeColumn.DELETE, ChangeColumn.UPDATE_BEFORE -> Change.Kind.DELETE;
                    case ChangeColumn.UPSERT, ChangeColumn.INSERT, ChangeColumn.UPDATE_AFTER -> Change.Kind.INSERT;
                    default ->
                        throw Cells.bad(
                                Values.describe(value) + " is not an operation: write upsert, insert or delete");
                };
            }
            if (added != null) {
                fields.remove();
            }
        }
        return new Change(kind, change.row(), change.before(), false);
    }

    private List<String> keyOf(ConsumerRecord<byte[], byte[]> record, Change change) {
        Object fields = change.isCaptured() && record.key() != null ? format.readKey(record.key()) : null;
        return fields instanceof Map<?, ?> ? List.copyOf(JsonTree.object(fields).keySet()) : List.of();
    }

    private boolean hasOtherKey(Change change) {
        boolean differs = false;
        for (String name : change.kind() == Change.Kind.UPDATE ? key() : List.<String>of()) {
            Object old = change.before().find(name);
            if (old == null) {
                return false;
            }
            differs |= !JsonTree.write(old).equals(JsonTree.write(change.row().find(name)));
        }
        return differs;
    }

    /** The table's key, from the record's. */
    private Fields fromKey(ConsumerRecord<byte[], byte[]> record) {
        List<String> names =
                key().stream().filter(name -> !Metadata.isColumn(name)).toList();
        if (record.key() == null) {
            throw Cells.bad("it is a delete with no key");
        } else if (names.isEmpty()) {
            return Fields.none();
        }
        Object given = format.readKey(record.key());
        if (given instanceof Map<?, ?>) {
            return Fields.untyped(JsonTree.object(given));
        }
        List<?> parts = given instanceof List<?> list ? list : Collections.singletonList(given);
        if (parts.size() != names.size()) {
            throw Cells.bad("it is a delete, and its key %s does not have one value for each of %s"
                    .formatted(Values.describe(JsonTree.write(given)), String.join(", ", names)));
        }
        Fields row = Fields.none();
        for (int part = 0; part < names.size(); part++) {
            row.values().put(names.get(part), parts.get(part));
        }
        return row;
    }

    private Fields completed(Fields row, ConsumerRecord<byte[], byte[]> record) {
        if (!excluded.isEmpty()) {
            row.values().keySet().removeIf(name -> excluded.contains(Names.fold(name)));
        }
        metadata.forEach(part -> row.values().put(part.column(), part.of(record, format)));
        heapBytes += rowBytes + Cells.weightOf(row.values());
        return row;
    }
}
