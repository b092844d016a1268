package dev.forebay.lake.layout;

import dev.forebay.lake.storage.DurableFiles;
import dev.forebay.lake.storage.TableFolder;
import dev.forebay.lake.storage.TableGate;
import dev.forebay.model.table.TableDefinition;

/** One table, and the means to reach its files. */
public record TableContext(TableDefinition table, TableFolder folder, TableGate gate, LakeResources resources) {
    public TableContext with(TableDefinition other) {
        return new TableContext(other, folder, gate, resources);
    }

    public TableContext atVersion(int schemaVersion) {
        return with(table.atVersion(schemaVersion));
    }

    public DurableFiles files() {
        return resources.files();
    }
}
