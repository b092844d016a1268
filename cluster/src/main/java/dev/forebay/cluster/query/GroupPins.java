package dev.forebay.cluster.query;

import dev.forebay.sql.query.TableSource;
import java.util.List;

/** One group, here or on another node, that is about to pin tables for a query. */
interface GroupPins extends AutoCloseable {
    /** Called once. The results outlive this object, and are closed together. */
    List<TableSource> pin(PinCalls.Wanted wanted);

    @Override
    void close();
}
