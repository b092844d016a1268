package dev.forebay.flink.sink;

import dev.forebay.flink.table.RateLimit;
import dev.forebay.flink.table.TableLink;
import java.io.Serializable;
import org.apache.flink.table.types.logical.RowType;

/** What every writer of one sink needs. */
record SinkSpec(TableLink table, RowType rowType, RateLimit rateLimit) implements Serializable {}
