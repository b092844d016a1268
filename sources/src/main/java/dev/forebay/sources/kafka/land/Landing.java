package dev.forebay.sources.kafka.land;

import java.util.List;

/**
 * One record's rows, fitted to its table.
 *
 * @param record its place in the run
 */
record Landing(int record, List<Row> rows) {}
