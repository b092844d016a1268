package dev.forebay.sources.kafka.land;

import dev.forebay.sources.kafka.format.Change;
import dev.forebay.sources.kafka.format.Fields;
import java.util.List;

/**
 * What one record does to its table: first the deletes, then the rows. It is stored whole or not at all.
 *
 * @param record its place in the run
 * @param change as the record gave it
 */
record Arrival(int record, Change change, List<Fields> deletes, List<Fields> rows) {}
