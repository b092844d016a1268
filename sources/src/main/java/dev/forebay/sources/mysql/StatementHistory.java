package dev.forebay.sources.mysql;

import io.debezium.relational.history.AbstractSchemaHistory;
import io.debezium.relational.history.HistoryRecord;
import io.debezium.relational.history.HistoryRecordComparator;
import io.debezium.relational.history.SchemaHistoryListener;
import io.debezium.config.Configuration;
import io.debezium.relational.Tables;
import io.debezium.relational.ddl.DdlParser;
import io.debezium.document.Document;
import io.debezium.text.ParsingException;
import io.debezium.text.MultipleParsingExceptions;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import dev.forebay.sources.run.Delivery;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;

/**
 * Debezium's history of the statements that shaped the tables, by which it reads the log's rows. A statement is committed with the
 * first position past it, so the history always ends where the reading begins.
 */
public final class StatementHistory extends AbstractSchemaHistory {
    static final String SETTING = "schema.history.internal.forebay.id";

    /** Debezium makes this class by its name, and can give it only text. */
    private static final Map<String, Book> BOOKS = new ConcurrentHashMap<>();

    private static final String SAVED_PREFIX = "statement.";

    private Book book = new Book(Map.of());

    /** One reading's statements. */
    static final class Book implements AutoCloseable {
        private final String id = UUID.randomUUID().toString();
        private final List<String> known = new ArrayList<>();
        private final Deque<Map.Entry<Long, String>> unsaved = new ArrayDeque<>();
        private int savedCount;

        Book(Map<String, String> saved) {
            new TreeMap<>(saved).subMap(SAVED_PREFIX, SAVED_PREFIX + "~").values().forEach(known::add);
            savedCount = known.size();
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
            while (!unsaved.isEmpty() && unsaved.getFirst().getKey() <= position) {
                delivery.save(SAVED_PREFIX + "%09d".formatted(savedCount++), unsaved.removeFirst().getValue());
            }
        }

        @Override
        public void close() {
            BOOKS.remove(id);
        }

        private synchronized void add(long position, String entry) {
            known.add(entry);
            unsaved.add(Map.entry(position, entry));
        }

        private synchronized List<String> all() {
            return List.copyOf(known);
        }
    }

    @Override
    public void configure(Configuration settings, HistoryRecordComparator order, SchemaHistoryListener listener, boolean hasCatalogs) {
        super.configure(settings, order, listener, hasCatalogs);
        book = BOOKS.getOrDefault(settings.getString(SETTING, ""), book);
    }

    @Override
    public void recover(Map<Map<String, ?>, Map<String, ?>> offsets, Tables tables, DdlParser parser) {
        for (String entry : book.all()) {
            int end = entry.indexOf('\0');
            parser.setCurrentDatabase(end == 0 ? null : entry.substring(0, end));
            try {
                parser.parse(entry.substring(end + 1), tables);
            } catch (ParsingException | MultipleParsingExceptions unreadable) {
                logger.debug("It was passed over when it was first read, too", unreadable);
            }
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
        Document position = entry.getDocument(HistoryRecord.Fields.POSITION);
        book.add(
                MySqlLog.positionOf(position.getString("file"), position.get("pos").asNumber().longValue()),
                entry.getString(HistoryRecord.Fields.DATABASE_NAME, "") + '\0' + entry.getString(HistoryRecord.Fields.DDL_STATEMENTS, ""));
    }

    @Override
    protected void recoverRecords(Consumer<HistoryRecord> sink) {
        throw new IllegalStateException("Only the method that is replaced here calls this one");
    }
}
