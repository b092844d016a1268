package dev.forebay.model.service;

import dev.forebay.model.table.TableDefinition;

/** Background work, asked for by name. Each call returns when it is done, and at once if there is nothing to do. */
public interface TableServices {
    /** Commits to the Hudi table every write that was acknowledged before the call. */
    void flush(TableDefinition table);

    /** Merges every log file that was committed before the call into base files. */
    void compact(TableDefinition table);
}
