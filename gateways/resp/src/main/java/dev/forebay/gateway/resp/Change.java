package dev.forebay.gateway.resp;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.value.Values;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What one command does to one row.
 *
 * @param bytes the row as JSON, or for a delete the text of its key
 * @param columns those that an HSET writes
 */
record Change(Change.Outcome outcome, Change.Kind kind, RowKey key, byte[] bytes, Set<Column> columns) {
    enum Kind {
        SET,
        HSET,
        DELETE
    }

    /** The answer to a command, which its changes add up to. */
    static final class Outcome {
        long count;

        @Nullable
        ForebayException failure;
    }

    /** One for each key. They share an outcome. */
    static List<Change> of(Verb verb, Command command, List<RowKey> keys) {
        for (RowKey key : keys) {
            if (key.table().isView()) {
                throw new ForebayException(
                        ErrorCode.UNSUPPORTED,
                        "%s is a materialized view, which takes no writes"
                                .formatted(key.table().name()));
            }
        }
        Outcome outcome = new Outcome();
        RowKey first = keys.get(0);
        if (verb == Verb.SET) {
            if (command.words() > 3) {
                throw Command.unsupported("The option %s of SET".formatted(Values.describe(command.keyword(3))));
            }
            return List.of(new Change(outcome, Kind.SET, first, RowJson.ofValue(first, command), Set.of()));
        }
        if (verb == Verb.HSET) {
            command.checkCount(command.words() % 2 == 0);
            checkIsWide(first.table());
            Map<Column, String> fields = RowJson.fieldsOf(first, command);
            return List.of(new Change(outcome, Kind.HSET, first, RowJson.ofFields(first, fields), fields.keySet()));
        }
        List<Change> deletes = new ArrayList<>();
        for (int nth = 0; nth < keys.size(); nth++) {
            String text = command.text(nth + 1);
            byte[] key = text.substring(Keyspace.endOfTable(text) + 1).getBytes(UTF_8);
            deletes.add(new Change(outcome, Kind.DELETE, keys.get(nth), key, Set.of()));
        }
        return deletes;
    }

    private static void checkIsWide(TableDefinition table) {
        if (!table.isWide()) {
            throw new ForebayException(
                    ErrorCode.UNSUPPORTED,
                    "HSET is not supported on table %s: only a wide table keeps the columns that a write leaves out. SET writes a whole row"
                            .formatted(table.name()));
        }
    }
}
