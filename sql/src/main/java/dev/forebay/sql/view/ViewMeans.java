package dev.forebay.sql.view;

import dev.forebay.model.service.Catalog;
import dev.forebay.model.service.Statements;
import dev.forebay.model.service.TableReads;
import dev.forebay.sql.duckdb.DuckDatabase;
import dev.forebay.sql.query.QueryPlanner;
import dev.forebay.sql.query.QueryRunner;
import dev.forebay.tableserver.ViewAccess;
import java.util.List;
import java.util.function.Supplier;
import org.apache.arrow.memory.BufferAllocator;

/** What the upkeep of views uses of its engine and its node. */
public record ViewMeans(
        Catalog catalog,
        QueryPlanner planner,
        QueryRunner runner,
        DuckDatabase planning,
        DuckDatabase running,
        Links links,
        BufferAllocator allocator) {
    /**
     * What is there only once the node is wired.
     *
     * @param reads of any table of the cluster, as are the statements
     * @param servers those of the groups that the node owns now
     */
    public record Links(
            Supplier<TableReads> reads, Supplier<Statements> statements, Supplier<List<ViewAccess>> servers) {}

    TableReads reads() {
        return links.reads.get();
    }
}
