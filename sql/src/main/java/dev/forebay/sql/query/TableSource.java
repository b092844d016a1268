package dev.forebay.sql.query;

import dev.forebay.lake.LakeScan;
import dev.forebay.model.batch.BatchStream;
import dev.forebay.model.filter.Filter;
import dev.forebay.model.table.Position;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.tableserver.PinnedTable;
import java.util.List;

/** One table of a query, pinned where it is served. */
public sealed interface TableSource extends AutoCloseable {
    TableDefinition definition();

    Position position();

    Pruning pruning(List<Filter> filters);

    @Override
    void close();

    /** How much a read with some filters keeps, of how much. */
    record Pruning(LakeScan.Pruning lake, PinnedTable.FreshPruning fresh) {}

    /** The query reads its files and fresh rows itself. */
    record Local(PinnedTable pinned) implements TableSource {
        @Override
        public TableDefinition definition() {
            return pinned.definition();
        }

        @Override
        public Position position() {
            return pinned.position();
        }

        @Override
        public Pruning pruning(List<Filter> filters) {
            try (LakeScan scan = pinned.lake().scan(filters)) {
                return new Pruning(scan.pruning(), pinned.freshPruning(filters));
            }
        }

        @Override
        public void close() {
            pinned.close();
        }
    }

    /** Another node merges and filters its rows. */
    non-sealed interface Remote extends TableSource {
        /**
         * Any number of these streams can be open, on any threads.
         *
         * @param check is called while the stream waits, and ends the wait by throwing
         */
        BatchStream open(TablePart part, Runnable check);
    }
}
