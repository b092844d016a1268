package dev.forebay.lake;

import dev.forebay.model.table.TableDefinition;

/** One table, and the means to reach its files. */
record TableContext(TableDefinition table, TableFolder folder, TableGate gate, LakeResources resources) {
    DurableFiles files() {
        return resources.files();
    }
}
