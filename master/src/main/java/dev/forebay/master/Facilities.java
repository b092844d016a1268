package dev.forebay.master;

import dev.forebay.master.jobs.JobHistory;
import dev.forebay.master.jobs.TaskQueue;
import dev.forebay.master.state.GroupDecisions;
import dev.forebay.model.table.TableDefinition;
import java.time.Clock;
import java.util.function.Consumer;

/**
 * What the work on every table shares.
 *
 * @param followOwner gives an adopted table the columns that its owner has given it. It may take the catalog's lock.
 */
record Facilities(
        GroupDecisions log,
        CatalogRecords records,
        TaskQueue tasks,
        JobHistory history,
        Counters counters,
        Clock clock,
        Consumer<TableDefinition> followOwner) {}
