package dev.forebay.flink.source;

import java.util.Set;
import org.apache.flink.api.connector.source.SourceEvent;

/** A reader's word that no restore will send it back into the snapshot of these splits, which are given by number. */
record SnapshotRead(Set<Integer> splits) implements SourceEvent {}
