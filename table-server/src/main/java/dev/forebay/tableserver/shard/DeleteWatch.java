package dev.forebay.tableserver.shard;

import dev.forebay.model.batch.ColumnView;
import dev.forebay.model.batch.Rows;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.table.TableName;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/**
 * Tells open edits of the deletes that named only a key, or that a statement made. Those take their ordering values from
 * the rows that the edit is replacing, and must remove the edit's own rows as well.
 */
public final class DeleteWatch {
    private final List<Listener> listeners = new CopyOnWriteArrayList<>();
    private final WriterGate gate;

    /** Must not throw, since the deletes are stored already. */
    public interface Listener {
        /** @param block has the columns of {@code written}, and is valid only during the call */
        void deleted(TableDefinition written, int shard, ColumnView[] block, Rows deletes);
    }

    DeleteWatch(TableName table) {
        gate = new WriterGate(table, () -> {}, () -> {});
    }

    /** The writes that can hold such deletes enter it before their table's. An edit shuts them out while it ends. */
    public WriterGate gate() {
        return gate;
    }

    public List<Listener> listeners() {
        return listeners;
    }
}
