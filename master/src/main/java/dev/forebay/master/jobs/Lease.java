package dev.forebay.master.jobs;

import dev.forebay.lake.Rewrite;
import dev.forebay.model.table.TableDefinition;
import java.time.Duration;

/**
 * One task, lent to one worker.
 *
 * @param id never given twice, not even after a restart
 * @param term how long the lease lasts after it was taken or last renewed
 */
public record Lease(String id, TableDefinition table, Rewrite.Task task, Duration term) {}
