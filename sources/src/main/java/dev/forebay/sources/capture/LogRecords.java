package dev.forebay.sources.capture;

import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.sources.database.TableShape;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.source.SourceRecord;
import org.jspecify.annotations.Nullable;

/** Turns Debezium's records into events. It is used by the engine's thread alone. */
final class LogRecords {
    private static final String MOVED_KEY_HEADER = "__debezium.newkey";

    private final LogFormat format;
    private final Map<String, Fields> fieldsByTable = new HashMap<>();
    private boolean inTransaction;
    private long position;

    /** Debezium gives an update of the key as a delete and an insert, and the second may need the first's large values. */
    private @Nullable String @Nullable [] movedRow;

    private record Fields(Schema schema, List<String> names) {}

    LogRecords(LogFormat format) {
        this.format = format;
    }

    void read(SourceRecord record, Consumer<LogEvent> sink) {
        if (!(record.value() instanceof Struct value)) {
            return;
        }
        if (value.schema().field("op") != null) {
            readChange(record, value, sink);
        } else if (value.schema().field("ddl") != null) {
            readStatement(record, value, sink);
        } else if (value.schema().field("status") != null) {
            boolean begins = value.getString("status").equals("BEGIN");
            if (begins && inTransaction) {
                throw outOfStep();
            }
            inTransaction = begins;
            signal(begins ? LogFormat.Signal.BEGIN : LogFormat.Signal.END, record, sink);
        } else if (!inTransaction) {
            signal(LogFormat.Signal.HEARTBEAT, record, sink);
        }
    }

    private void signal(LogFormat.Signal signal, SourceRecord record, Consumer<LogEvent> sink) {
        format.boundaryAt(signal, record.sourceOffset()).ifPresent(reached -> {
            if (reached < position && signal != LogFormat.Signal.HEARTBEAT) {
                throw outOfStep();
            }
            position = Math.max(position, reached);
            sink.accept(new LogEvent.Boundary(position));
        });
    }

    private void readChange(SourceRecord record, Struct value, Consumer<LogEvent> sink) {
        String operation = value.getString("op");
        if (operation.equals("m")) {
            return;
        }
        Struct source = value.getStruct("source");
        String table = TableShape.nameOf(source.getString(format.schemaField()), source.getString("table"));
        @Nullable String[] before = textsOf(value.getStruct("before"));
        if (record.headers().lastWithName(MOVED_KEY_HEADER) != null) {
            movedRow = before;
            return;
        }
        LogEvent.Kind kind = switch (operation) {
            case "c" -> movedRow == null ? LogEvent.Kind.INSERT : LogEvent.Kind.UPDATE;
            case "u" -> LogEvent.Kind.UPDATE;
            case "d" -> LogEvent.Kind.DELETE;
            case "t" -> LogEvent.Kind.TRUNCATE;
            default -> throw new IllegalStateException("Debezium has given the operation '" + operation + "'");
        };
        sink.accept(new LogEvent.Change(
                table,
                kind,
                format.originOf(source),
                namesOf(table, value.schema().field("after").schema()),
                movedRow == null ? before : movedRow,
                textsOf(value.getStruct("after"))));
        movedRow = null;
    }

    private void readStatement(SourceRecord record, Struct value, Consumer<LogEvent> sink) {
        Struct source = value.getStruct("source");
        String tables = source.getString("table");
        if (tables != null && record.sourceOffset().get("snapshot") == null) {
            String schema = source.getString(format.schemaField());
            for (String name : format.rewrittenBy(value.getString("ddl"), schema, List.of(tables.split(",", -1)))) {
                sink.accept(new LogEvent.Change(
                        name, LogEvent.Kind.REWRITE, format.originOf(source), List.of(), null, null));
            }
        }
    }

    @SuppressWarnings("ReferenceEquality") // Debezium makes a new schema whenever a table may have changed.
    private List<String> namesOf(String table, Schema schema) {
        Fields known = fieldsByTable.get(table);
        if (known == null || known.schema != schema) {
            List<String> names = schema.fields().stream().map(Field::name).toList();
            known = new Fields(schema, known != null && known.names.equals(names) ? known.names : names);
            fieldsByTable.put(table, known);
        }
        return known.names;
    }

    private static @Nullable String @Nullable [] textsOf(@Nullable Struct row) {
        if (row == null) {
            return null;
        }
        List<Field> fields = row.schema().fields();
        @Nullable String[] texts = new String[fields.size()];
        for (int i = 0; i < texts.length; i++) {
            // A plain get would put the column's default in the place of a NULL.
            Object value = row.getWithoutDefault(fields.get(i).name());
            texts[i] = value == null ? null : value.toString();
        }
        return texts;
    }

    private static ForebayException outOfStep() {
        return new ForebayException(
                ErrorCode.UNAVAILABLE, "The log was broken off within a transaction, and is read again");
    }
}
