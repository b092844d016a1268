package dev.forebay.tableserver;

import dev.forebay.model.batch.Cells;
import dev.forebay.model.service.ViewStatus;
import dev.forebay.model.table.Position;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.table.TableId;
import dev.forebay.model.table.Watermark;
import dev.forebay.tableserver.store.StateFolder;
import dev.forebay.tableserver.store.Stores;
import java.util.List;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** What the upkeep of materialized views asks of the table server that has them. */
public interface ViewAccess {
    /** The views that it serves, but for those that a standby follows. */
    List<TableDefinition> served();

    TableDefinition definition(TableId view);

    /** Throws if the view is not served here, or only as a standby's. */
    void checkWritable(TableDefinition view);

    void report(TableId view, ViewStatus status);

    Bookmark bookmark(TableDefinition view);

    Position end(TableDefinition view);

    /**
     * Shows the changes whose fold is the view: each row, and whether it is deleted. A key's last change decides.
     *
     * @return the position that they reach
     */
    Position read(TableDefinition view, BiConsumer<Cells, Boolean> reader);

    /** @param view can have columns that the catalog will give it only before the commit */
    Write begin(TableDefinition view);

    Stores stores();

    /** Each view may keep stores in a folder of its own there. */
    StateFolder stateFolder();

    /** An atomic write of rows whose earlier forms the writer knows. Closing it before the commit abandons it. */
    interface Write extends AutoCloseable {
        /** Of one key. Null stands for no row. */
        void change(@Nullable Cells before, @Nullable Cells after);

        /**
         * Stores the rows and the bookmark together, and gives the view's new end.
         *
         * @param expected it ends in {@code CONFLICT} unless the view ends here
         */
        Position commit(Position expected, String bookmark, Watermark watermark);

        @Override
        void close();
    }
}
