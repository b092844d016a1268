package dev.forebay.tableserver.dedup;

import dev.forebay.model.table.TableDefinition;
import dev.forebay.tableserver.entry.LogEntry;

/** One write's hold on its keys. Close it once the write is applied or has failed, on any thread; that never waits. */
public interface Claim extends AutoCloseable {
    /** For a table that keeps repeats. */
    Claim NONE = new Claim() {
        @Override
        public LogEntry withoutRepeats(TableDefinition columns, LogEntry entry) {
            return entry;
        }

        @Override
        public void complete() {}

        @Override
        public void close() {}
    };

    /** Takes the entry over, and gives one with the rows whose keys neither the table nor this write has. */
    LogEntry withoutRepeats(TableDefinition columns, LogEntry entry);

    /** Says that no entry follows, so that another large write may begin to take its keys. */
    void complete();

    @Override
    void close();
}
