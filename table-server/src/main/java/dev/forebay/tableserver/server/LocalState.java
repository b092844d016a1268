package dev.forebay.tableserver.server;

import dev.forebay.tableserver.store.StateFolder;
import dev.forebay.tableserver.store.Stores;
import java.nio.file.Path;

/**
 * Where a table server keeps what it can work out again: key indexes, and the state of materialized views.
 *
 * @param stores shared by a node's table servers
 * @param lasts whether the server's next start finds the folder. A cluster's tables have another owner by then.
 */
public record LocalState(Stores stores, Path folder, boolean lasts) {
    StateFolder keyIndexes() {
        return new StateFolder(folder.resolve("keys"));
    }

    StateFolder views() {
        return new StateFolder(folder.resolve("views"));
    }
}
