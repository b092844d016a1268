package dev.forebay.gateway.resp;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.forebay.model.batch.BatchStream;
import dev.forebay.model.batch.JsonRows;
import dev.forebay.model.batch.PlacedRows;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.service.Backend;
import dev.forebay.model.session.Session;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.table.TableId;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Gathers the reads that follow each other in a pipeline, and answers them with one look-up for each table. */
final class Reads {
    private static final int NO_ROW = -1;

    private final Backend backend;
    private final Session session;
    private final Link link;
    private final Replies replies;
    private final List<Read> pending = new ArrayList<>();
    private int pendingKeys;

    private record Read(Verb verb, List<Wanted> rows, List<String> fields) {}

    /** One key of a read, and where in the draft its part of the answer lies. */
    private static final class Wanted {
        final Read read;
        final RowKey key;
        int start = NO_ROW;
        int end;

        Wanted(Read read, RowKey key) {
            this.read = read;
            this.key = key;
        }
    }

    Reads(Backend backend, Session session, Link link, Replies replies) {
        this.backend = backend;
        this.session = session;
        this.link = link;
        this.replies = replies;
    }

    void add(Verb verb, Command command, List<RowKey> keys) throws IOException {
        boolean namesFields = !verb.takesManyKeys() && command.words() > 2;
        Read read = new Read(verb, new ArrayList<>(keys.size()), namesFields ? command.textsFrom(2) : List.of());
        keys.forEach(key -> read.rows.add(new Wanted(read, key)));
        if (pendingKeys + keys.size() > RespLimits.JOINED_KEYS) {
            finish();
        }
        pending.add(read);
        pendingKeys += keys.size();
    }

    /** Answers all that have gathered. */
    void finish() throws IOException {
        if (!pending.isEmpty()) {
            answer(pending);
            pending.clear();
            pendingKeys = 0;
        }
    }

    private void answer(List<Read> reads) throws IOException {
        Map<TableId, List<Wanted>> byTable = new LinkedHashMap<>();
        for (Read read : reads) {
            for (Wanted row : read.rows) {
                row.start = NO_ROW;
                byTable.computeIfAbsent(row.key.table().id(), table -> new ArrayList<>())
                        .add(row);
            }
        }
        link.draft.setLength(0);
        try {
            for (List<Wanted> rows : byTable.values()) {
                lookUp(rows);
            }
        } catch (RuntimeException thrown) {
            ForebayException failure = ForebayException.from(thrown);
            boolean mayBeOfSome = byTable.size() > 1
                    || failure.code() == ErrorCode.LIMIT_EXCEEDED
                    || failure.code() == ErrorCode.OVERLOADED;
            if (reads.size() > 1 && mayBeOfSome) {
                answer(reads.subList(0, reads.size() / 2));
                answer(reads.subList(reads.size() / 2, reads.size()));
            } else {
                reads.forEach(read -> replies.error(failure));
            }
            return;
        }
        reads.forEach(this::reply);
        link.makeRoom();
    }

    private void lookUp(List<Wanted> wanted) throws IOException {
        TableDefinition table = wanted.get(0).key.table();
        List<List<Object>> keys = new ArrayList<>(wanted.size());
        wanted.forEach(row -> keys.add(row.key.values()));
        int found = 0;
        try (BatchStream rows =
                        LookUps.start(backend, table, latest -> backend.reads().getAll(latest, keys));
                JsonGenerator json = JsonRows.generator(link.draft)) {
            PlacedRows placed = new PlacedRows(rows.batch());
            Replies draft = replies.into(link.draft);
            while (rows.next()) {
                for (int row = 0; row < rows.batch().getRowCount(); row++, found++) {
                    Wanted asked = wanted.get(placed.placeOf(row));
                    asked.start = link.draft.length();
                    if (asked.read.verb == Verb.GET || asked.read.verb == Verb.MGET) {
                        placed.values().writeObject(json, row);
                        json.flush();
                    } else {
                        draftFields(asked.read, placed, row, draft);
                    }
                    asked.end = link.draft.length();
                }
            }
        }
        session.read(table, found);
    }

    /** A column that is NULL is a field that the hash does not have. */
    private static void draftFields(Read read, PlacedRows rows, int row, Replies draft) {
        switch (read.verb) {
            case HGETALL -> {
                int[] held = IntStream.range(0, rows.names().size())
                        .filter(column -> !rows.isNull(column, row))
                        .toArray();
                draft.map(held.length);
                for (int column : held) {
                    draft.text(rows.names().get(column));
                    draft.text(rows.values().text(column, row));
                }
            }
            case HGET, HMGET -> {
                for (String field : read.fields) {
                    int column = rows.columnOf(field);
                    draft.text(column < 0 ? null : rows.values().text(column, row));
                }
            }
            case HEXISTS -> {
                int column = rows.columnOf(read.fields.get(0));
                draft.integer(column < 0 || rows.isNull(column, row) ? 0 : 1);
            }
            default -> {}
        }
    }

    private void reply(Read read) {
        Wanted first = read.rows.get(0);
        switch (read.verb) {
            case GET -> replyJson(first);
            case MGET -> {
                replies.array(read.rows.size());
                read.rows.forEach(this::replyJson);
            }
            case EXISTS ->
                replies.integer(
                        read.rows.stream().filter(row -> row.start != NO_ROW).count());
            case TYPE -> replies.status(first.start == NO_ROW ? "none" : "hash");
            case TTL, PTTL -> replies.integer(first.start == NO_ROW ? -2 : -1);
            default -> replyFields(read, first);
        }
    }

    private void replyJson(Wanted row) {
        if (row.start == NO_ROW) {
            replies.nothing();
        } else {
            replies.bytes(link.draft.array(), row.start, row.end - row.start);
        }
    }

    private void replyFields(Read read, Wanted row) {
        if (read.verb == Verb.HMGET) {
            replies.array(read.fields.size());
        }
        if (row.start != NO_ROW) {
            replies.copy(link.draft, row.start, row.end);
        } else if (read.verb == Verb.HGETALL) {
            replies.map(0);
        } else if (read.verb == Verb.HEXISTS) {
            replies.integer(0);
        } else {
            read.fields.forEach(field -> replies.nothing());
        }
    }
}
