package dev.forebay.tableserver.shard;

import dev.forebay.model.table.TableId;

/** What the master has decided about the tables that a server does not serve. Its answers come from memory. */
public interface Whereabouts {
    /** False only if the table is certainly gone. */
    boolean mayExist(TableId table);

    /** False only if the image which that move left here will certainly never be served. */
    boolean mayArrive(TableId table, long move);

    /** Whether this is a standby, and the table takes its changes from the primary. */
    boolean isFollowed(TableId table);

    /** Whether a standby of this cluster has taken the table over. */
    boolean isFenced(TableId table);
}
