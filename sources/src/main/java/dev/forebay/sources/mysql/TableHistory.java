package dev.forebay.sources.mysql;

import dev.forebay.sources.run.Delivery;
import io.debezium.config.Configuration;
import io.debezium.document.Array;
import io.debezium.document.ArrayReader;
import io.debezium.document.ArrayWriter;
import io.debezium.document.Document;
import io.debezium.relational.TableId;
import io.debezium.relational.Tables;
import io.debezium.relational.ddl.DdlParser;
import io.debezium.relational.history.AbstractSchemaHistory;
import io.debezium.relational.history.HistoryRecord;
import io.debezium.relational.history.HistoryRecordComparator;
import io.debezium.relational.history.JsonTableChangeSerializer;
import io.debezium.relational.history.SchemaHistoryListener;
import io.debezium.relational.history.TableChanges;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The shapes by which Debezium reads the log's rows, which have no column names. A new shape is committed with the first position
 * past it, so only each table's latest is kept.
 */
public final class TableHistory extends AbstractSchemaHistory {
    static final String SETTING = "schema.history.internal.forebay.id";

    /** Debezium makes this class by its name, and can give it only text. */
    private static final Map<String, Book> BOOKS = new ConcurrentHashMap<>();

    private static final String PREFIX = "history.";
    private static final String OF_DATABASE = PREFIX + "database.";
    private static final String OF_TABLE = PREFIX + "table.";
    private static final Pattern DATABASE_STATEMENT = Pattern.compile(
            "(?is)\\s*(?:/\\*.*?\\*/\\s*)*+(?:(CREATE|ALTER|DROP)\\s+(?:DATABASE|SCHEMA)\\b|(SET)\\s+character_set_server).*");

    private final JsonTableChangeSerializer shapes = new JsonTableChangeSerializer();
    private Book book = new Book(Map.of());

    /** One reading's entries, under the keys by which they are saved. */
    static final class Book implements AutoCloseable {
        private final String id = UUID.randomUUID().toString();
        private final NavigableMap<String, String> known = new TreeMap<>();
        private final Deque<Unsaved> unsaved = new ArrayDeque<>();

        private record Unsaved(long position, String key, String value) {}

        Book(Map<String, String> saved) {
            known.putAll(saved);
            known.keySet().removeIf(key -> !key.startsWith(PREFIX));
        }

        /** Gives the value of {@link #SETTING}. */
        String open() {
            BOOKS.put(id, this);
            return id;
        }

        synchronized boolean isEmpty() {
            return known.isEmpty();
        }

        synchronized void save(long position, Delivery delivery) {
            while (!unsaved.isEmpty() && unsaved.getFirst().position <= position) {
                Unsaved next = unsaved.removeFirst();
                delivery.save(next.key, next.value);
            }
        }

        @Override
        public void close() {
            BOOKS.remove(id);
        }

        /** The empty text removes the key. */
        private synchronized void put(long position, String key, String value) {
            if (value.isEmpty() ? known.remove(key) != null : !value.equals(known.put(key, value))) {
                unsaved.add(new Unsaved(position, key, value));
            }
        }

        private synchronized Map<String, String> under(String prefix) {
            return new TreeMap<>(known.subMap(prefix, prefix + Character.MAX_VALUE));
        }
    }

    @Override
    public void configure(
            Configuration settings,
            HistoryRecordComparator order,
            SchemaHistoryListener listener,
            boolean hasCatalogs) {
        super.configure(settings, order, listener, hasCatalogs);
        book = BOOKS.getOrDefault(settings.getString(SETTING, ""), book);
    }

    @Override
    public void recover(Map<Map<String, ?>, Map<String, ?>> offsets, Tables tables, DdlParser parser) {
        book.under(OF_DATABASE).forEach((key, statement) -> {
            parser.setCurrentDatabase(key.substring(OF_DATABASE.length(), key.indexOf('\0')));
            parser.parse(statement, tables);
        });
        try {
            for (String shape : book.under(OF_TABLE).values()) {
                shapes.deserialize(ArrayReader.defaultReader().readArray(shape), true)
                        .forEach(change -> tables.overwriteTable(change.getTable()));
            }
        } catch (IOException unreadable) {
            throw new UncheckedIOException(unreadable);
        }
    }

    @Override
    public boolean exists() {
        return !book.isEmpty();
    }

    @Override
    public boolean storageExists() {
        return true;
    }

    @Override
    protected void storeRecord(HistoryRecord record) {
        Document entry = record.document();
        Document place = entry.getDocument(HistoryRecord.Fields.POSITION);
        long position = MySqlLog.positionOf(
                place.getString("file"), place.get("pos").asNumber().longValue());
        Array changes = entry.getArray(HistoryRecord.Fields.TABLE_CHANGES);
        if (changes != null) {
            shapes.deserialize(changes, true).forEach(change -> store(position, change));
        }
        Matcher statement = DATABASE_STATEMENT.matcher(entry.getString(HistoryRecord.Fields.DDL_STATEMENTS, ""));
        if (statement.matches()) {
            store(position, entry.getString(HistoryRecord.Fields.DATABASE_NAME, "") + '\0', statement);
        }
    }

    @Override
    protected void recoverRecords(Consumer<HistoryRecord> sink) {
        throw new IllegalStateException("Only the method that is replaced here calls this one");
    }

    private void store(long position, TableChanges.TableChange change) {
        if (change.getPreviousId() != null) {
            book.put(position, keyOf(change.getPreviousId()), "");
        }
        try {
            book.put(
                    position,
                    keyOf(change.getId()),
                    change.getType() == TableChanges.TableChangeType.DROP
                            ? ""
                            : ArrayWriter.defaultWriter()
                                    .write(shapes.serialize(new TableChanges().create(change.getTable()))));
        } catch (IOException impossible) {
            throw new UncheckedIOException(impossible);
        }
    }

    /** These give later tables their character sets. */
    private void store(long position, String database, Matcher statement) {
        Map<String, String> earlier = book.under(OF_DATABASE + database);
        if ("DROP".equalsIgnoreCase(statement.group(1))) {
            earlier.putAll(book.under(OF_TABLE + database));
            earlier.keySet().forEach(key -> book.put(position, key, ""));
        } else if (!"CREATE".equalsIgnoreCase(statement.group(1)) || earlier.isEmpty()) {
            book.put(position, OF_DATABASE + database + "%06d".formatted(earlier.size()), statement.group());
        }
    }

    private static String keyOf(TableId table) {
        return OF_TABLE + table.catalog() + '\0' + table.table();
    }
}
