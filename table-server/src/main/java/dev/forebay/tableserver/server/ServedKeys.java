package dev.forebay.tableserver.server;

import dev.forebay.model.batch.BatchStream;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.service.TableReads;
import dev.forebay.model.table.Position;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.value.KeyPrefix;
import dev.forebay.model.value.KeyText;
import dev.forebay.tableserver.KeyAccess;
import dev.forebay.tableserver.index.FoundRows;
import dev.forebay.tableserver.index.KeyIndexes;
import dev.forebay.tableserver.index.KeyLookups;
import dev.forebay.tableserver.index.KeyedShape;
import dev.forebay.tableserver.shard.HostedTable;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.apache.arrow.memory.BufferAllocator;

/** @param beginRead gives the table, once it is certain to have every acknowledged write */
record ServedKeys(KeyIndexes indexes, Function<TableDefinition, HostedTable> beginRead, BufferAllocator allocator)
        implements KeyAccess {
    @Override
    public BatchStream get(TableDefinition table, List<Object> key) {
        return get(table, List.of(key), false);
    }

    @Override
    public BatchStream getAll(TableDefinition table, List<List<Object>> keys) {
        return get(table, keys, true);
    }

    @Override
    public Optional<Indexed> withPrefix(TableDefinition table, KeyPrefix prefix) {
        KeyPrefix typed = KeyText.typed(table, prefix);
        KeyLookups lookups = lookupsIn(table);
        return lookups.withPrefix(typed).map(found -> new Rows(lookups.shape(), found, allocator));
    }

    @Override
    public Optional<Indexed> ifIndexed(TableDefinition table, List<List<Object>> keys) {
        List<List<Object>> typed = typed(table, keys);
        KeyLookups lookups = lookupsIn(table);
        return lookups.find(typed, true)
                .map(found ->
                        new KeyLookups.Found(found.states().stream().distinct().toList(), found.position()))
                .map(found -> new Rows(lookups.shape(), found, allocator));
    }

    private BatchStream get(TableDefinition table, List<List<Object>> keys, boolean withPlaces) {
        List<List<Object>> typed = typed(table, keys);
        KeyLookups lookups = lookupsIn(table);
        return new FoundRows(
                lookups.shape(), lookups.find(typed, false).orElseThrow().states(), withPlaces, allocator);
    }

    private KeyLookups lookupsIn(TableDefinition table) {
        return indexes.forReads(beginRead.apply(table), table);
    }

    private static List<List<Object>> typed(TableDefinition table, List<List<Object>> keys) {
        if (keys.size() > TableReads.MAX_KEYS) {
            throw new ForebayException(
                    ErrorCode.LIMIT_EXCEEDED,
                    "One look-up takes %d keys at most, not %d".formatted(TableReads.MAX_KEYS, keys.size()));
        }
        KeyText.columnsOf(table);
        List<List<Object>> typed = new ArrayList<>(keys.size());
        keys.forEach(key -> typed.add(KeyText.typed(table, key)));
        return typed;
    }

    private record Rows(KeyedShape shape, KeyLookups.Found found, BufferAllocator allocator) implements Indexed {
        @Override
        public Position position() {
            return found.position();
        }

        @Override
        public int count() {
            return (int)
                    found.states().stream().filter(state -> state.row() != null).count();
        }

        @Override
        public BatchStream open() {
            return new FoundRows(shape, found.states(), false, allocator);
        }
    }
}
