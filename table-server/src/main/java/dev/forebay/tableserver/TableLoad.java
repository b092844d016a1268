package dev.forebay.tableserver;

import dev.forebay.model.table.TableId;

/**
 * What one table asks of its server. The counts are since the table came into service there.
 *
 * @param reads queries, subscriptions and reads by key that have begun
 * @param readers subscriptions that are open now
 */
public record TableLoad(TableId table, long writtenBytes, long memoryBytes, long reads, int readers) {}
