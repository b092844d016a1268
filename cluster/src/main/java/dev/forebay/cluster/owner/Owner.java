package dev.forebay.cluster.owner;

import dev.forebay.master.Following;
import dev.forebay.model.service.Catalog;
import dev.forebay.model.service.TableServices;
import dev.forebay.model.table.TableId;
import dev.forebay.tableserver.server.TableServer;

/** The tables of one group, as this node serves them for one epoch. For any other table its calls give {@code NOT_OWNER}. */
public interface Owner {
    int group();

    long epoch();

    /** Changes this group's tables, and makes new ones in it. Look-ups can be out of date. */
    Catalog catalog();

    TableServices services();

    TableServer tables();

    /** For a standby. */
    Following following();

    /** Hands a table to another group, and returns once that serves it. After a failure it is in exactly one of them. */
    void move(TableId table, int toGroup);

    /** Serves the tables that have been moved here, as far as this node has heard of it. */
    void serveArrivals();
}
