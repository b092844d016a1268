package dev.forebay.cluster.query;

import dev.forebay.model.table.TableDefinition;
import dev.forebay.sql.query.TableSource;
import java.util.List;

/** One group, here or on another node, that is about to pin tables for a query. */
interface GroupPins extends AutoCloseable {
    /** Keeps the tables able to be pinned at any decision from the one that this gives. */
    long hold(List<TableDefinition> tables);

    /** Called once. The results outlive this object, and are closed together. */
    List<TableSource> pin(PinCalls.Wanted wanted);

    @Override
    void close();
}
