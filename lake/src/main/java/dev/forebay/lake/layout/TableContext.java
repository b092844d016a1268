package dev.forebay.lake.layout;

import dev.forebay.lake.storage.DurableFiles;
import dev.forebay.lake.storage.TableFolder;
import dev.forebay.lake.storage.TableGate;
import dev.forebay.model.table.TableDefinition;

/** One table, and the means to reach its files. */
public record TableContext(TableDefinition table, TableFolder folder, TableGate gate, LakeResources resources) {
    public DurableFiles files() {
        return resources.files();
    }
}
