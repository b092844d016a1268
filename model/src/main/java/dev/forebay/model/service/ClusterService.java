package dev.forebay.model.service;

import dev.forebay.model.table.TableName;
import java.util.List;

/** What an operator asks of a cluster, through any of its nodes. */
public interface ClusterService {
    ClusterStatus status();

    /** Begins to empty a node, or stops doing so. The status says when it is drained. */
    void drain(NodeAddress node, boolean undo);

    /** Moves tables until no move would even out the load, and gives the moves. */
    List<Moved> rebalance();

    /** Returns once the group whose home is {@code node} serves the table. */
    Moved move(TableName table, NodeAddress node);

    /** A table, with the homes of the groups that it was in and is in. */
    record Moved(String table, String from, String to) {}
}
