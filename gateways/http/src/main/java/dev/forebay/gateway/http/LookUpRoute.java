package dev.forebay.gateway.http;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.forebay.model.batch.BatchStream;
import dev.forebay.model.batch.JsonRows;
import dev.forebay.model.batch.KeysOfRows;
import dev.forebay.model.batch.PlacedRows;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.service.Backend;
import dev.forebay.model.service.LatestColumns;
import dev.forebay.model.service.TableReads;
import dev.forebay.model.session.Session;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.table.TableName;
import dev.forebay.model.value.JsonValues;
import dev.forebay.model.value.KeyPrefix;
import dev.forebay.model.value.KeyText;
import dev.forebay.model.value.PrefixText;
import dev.forebay.model.value.Values;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** {@code /v1/tables/{t}/lookup}: the rows of many keys, or a page of those whose keys begin alike. */
final class LookUpRoute {
    private static final int MAX_BODY_BYTES = 4 << 20;
    private static final int USUAL_LIMIT = 1000;
    private static final List<String> OF_PREFIX = List.of("prefix", "starts-with", "after", "limit");

    private final Exchange exchange;
    private final Session session;
    private final Backend backend;
    private final TableName name;

    private record Started(TableDefinition table, BatchStream rows, int asked) {}

    LookUpRoute(Exchange exchange, Session session, Backend backend, TableName name) {
        this.exchange = exchange;
        this.session = session;
        this.backend = backend;
        this.name = name;
    }

    void answer() throws IOException {
        if (exchange.request().getMethod().equals("POST")) {
            exchange.accept("POST");
            byte[] body = exchange.body(MAX_BODY_BYTES).readNBytes(MAX_BODY_BYTES + 1);
            if (body.length > MAX_BODY_BYTES) {
                throw Exchange.tooLarge(MAX_BODY_BYTES);
            }
            answerKeys(table -> keysIn(body, table));
            return;
        }
        Parameters given = exchange.accept("GET", "key", "prefix", "starts-with", "after", "limit");
        List<String> keys = given.all("key");
        if (keys.isEmpty()
                == OF_PREFIX.stream().allMatch(other -> given.all(other).isEmpty())) {
            throw invalid("Give either keys, as in ?key=1&key=2, or some of " + String.join(", ", OF_PREFIX));
        }
        if (keys.isEmpty()) {
            answerPrefix(given);
        } else {
            answerKeys(
                    table -> keys.stream().map(key -> KeyText.parse(table, key)).toList());
        }
    }

    /** A key with no row has {@code null} at its place. */
    private void answerKeys(Function<TableDefinition, List<List<Object>>> parse) throws IOException {
        Started started = LatestColumns.read(() -> backend.catalog().table(name), table -> {
            List<List<Object>> keys = parse.apply(table);
            return new Started(table, backend.reads().getAll(table, keys), keys.size());
        });
        try (BatchStream rows = started.rows;
                JsonGenerator json = open()) {
            PlacedRows placed = new PlacedRows(rows.batch());
            int next = 0;
            while (rows.next()) {
                session.read(started.table, rows.batch().getRowCount());
                for (int row = 0; row < rows.batch().getRowCount(); row++, next++) {
                    for (; next < placed.placeOf(row); next++) {
                        json.writeNull();
                    }
                    placed.values().writeObject(json, row);
                }
            }
            for (; next < started.asked; next++) {
                json.writeNull();
            }
            json.writeEndArray();
            json.writeEndObject();
            json.writeRaw('\n');
        }
    }

    private void answerPrefix(Parameters given) throws IOException {
        int limit = given.text("limit").map(LookUpRoute::limitOf).orElse(USUAL_LIMIT);
        Started started = LatestColumns.read(() -> backend.catalog().table(name), table -> {
            KeyPrefix prefix = PrefixText.parse(
                    table, given.text("prefix").orElse(""), given.text("starts-with"), given.text("after"), limit);
            return new Started(table, backend.reads().withPrefix(table, prefix), limit);
        });
        try (BatchStream rows = started.rows;
                JsonGenerator json = open()) {
            JsonRows values = new JsonRows(rows.batch());
            KeysOfRows keys = new KeysOfRows(started.table, rows.batch());
            int sent = 0;
            String next = null;
            while (rows.next()) {
                session.read(started.table, rows.batch().getRowCount());
                for (int row = 0; row < rows.batch().getRowCount(); row++) {
                    values.writeObject(json, row);
                    next = ++sent == limit ? keys.text(row) : null;
                }
            }
            json.writeEndArray();
            json.writeStringField("next", next);
            json.writeEndObject();
            json.writeRaw('\n');
        }
    }

    private JsonGenerator open() throws IOException {
        JsonGenerator json = JsonRows.generator(exchange.answer(Exchange.JSON));
        json.writeStartObject();
        json.writeArrayFieldStart("rows");
        return json;
    }

    private static List<List<Object>> keysIn(byte[] body, TableDefinition table) {
        List<List<Object>> keys = new ArrayList<>();
        try (JsonParser parser = JsonValues.parser(body, 0, body.length)) {
            if (parser.nextToken() != JsonToken.START_ARRAY) {
                throw invalid("The body must be a JSON array of keys, such as [1, 2]");
            }
            while (parser.nextToken() != JsonToken.END_ARRAY) {
                if (keys.size() == TableReads.MAX_KEYS) {
                    throw new ForebayException(
                            ErrorCode.LIMIT_EXCEEDED, "One look-up takes %d keys at most".formatted(keys.size()));
                }
                keys.add(keyAt(parser, table));
            }
            if (parser.nextToken() != null) {
                throw invalid("More follows the array of keys");
            }
            return keys;
        } catch (IOException malformed) {
            throw invalid("The body is not valid JSON: " + JsonValues.problem(malformed));
        }
    }

    /** A value, or an array of one for each column. */
    private static List<Object> keyAt(JsonParser parser, TableDefinition table) throws IOException {
        List<Column> columns = KeyText.columnsOf(table);
        if (parser.hasToken(JsonToken.START_ARRAY)) {
            return KeyText.typed(table, partsAt(parser, columns));
        }
        return KeyText.typed(
                table,
                Collections.singletonList(JsonValues.read(parser, columns.get(0).type())));
    }

    private static List<@Nullable Object> partsAt(JsonParser parser, List<Column> columns) throws IOException {
        List<@Nullable Object> parts = new ArrayList<>();
        while (parts.size() <= columns.size() && parser.nextToken() != JsonToken.END_ARRAY) {
            Column column = columns.get(Math.min(parts.size(), columns.size() - 1));
            parts.add(JsonValues.read(parser, column.type()));
        }
        return parts;
    }

    private static int limitOf(String text) {
        if (!text.matches("\\d{1,9}")) {
            throw invalid("Parameter 'limit' is a whole number, not " + Values.describe(text));
        }
        return Integer.parseInt(text);
    }

    private static ForebayException invalid(String message) {
        return new ForebayException(ErrorCode.INVALID_ARGUMENT, message);
    }
}
