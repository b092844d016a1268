package dev.forebay.tableserver.read;

import dev.forebay.model.batch.SchemaMapping;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.tableserver.block.OpenBlock;
import dev.forebay.tableserver.shard.HostedTable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.arrow.memory.BufferAllocator;

/** Gives one reader blocks with the columns that it knows, whichever schema version they were written in. */
final class ReaderSchema {
    private final HostedTable table;
    private final TableDefinition reader;
    private final List<Column> needed;
    private final Map<Integer, SchemaMapping> mappings = new HashMap<>();

    /** @param needed the columns that it reads; a later version may have dropped or widened the others */
    ReaderSchema(HostedTable table, TableDefinition reader, List<Column> needed) {
        this.table = table;
        this.reader = reader;
        this.needed = needed;
    }

    int version() {
        return reader.schemaVersion();
    }

    /** Takes the block over. */
    OpenBlock adapt(OpenBlock block, BufferAllocator allocator) {
        if (block.schemaVersion() == version()) {
            return block;
        }
        try (block) {
            SchemaMapping mapping = mappings.computeIfAbsent(block.schemaVersion(), this::mappingFrom);
            if (mapping.isIdentity()) {
                block.buffer().getReferenceManager().retain();
                return block;
            }
            return block.withRows(
                    mapping.pack(block.columns(), allocator),
                    version(),
                    table.schemas().layouts(version()));
        }
    }

    private SchemaMapping mappingFrom(int version) {
        List<Column> stored = table.definition().columnsAt(version);
        if (version > version()) {
            needed.forEach(column -> checkUnchanged(column, stored));
        }
        return new SchemaMapping(stored, reader.columns());
    }

    private void checkUnchanged(Column column, List<Column> later) {
        Optional<Column> same =
                later.stream().filter(other -> other.id() == column.id()).findFirst();
        if (same.isEmpty() || !same.get().type().equals(column.type())) {
            throw new ForebayException(
                    ErrorCode.CONFLICT,
                    "Column '%s' of table %s %s after this read began"
                            .formatted(
                                    column.name(),
                                    reader.name(),
                                    same.map(now -> "became " + now.type()).orElse("was dropped")));
        }
    }
}
