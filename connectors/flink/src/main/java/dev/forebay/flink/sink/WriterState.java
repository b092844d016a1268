package dev.forebay.flink.sink;

/**
 * A writer at a checkpoint.
 *
 * @param lastPrepared the number of the name's last transaction that belongs to the checkpoint or an earlier one, or 0
 */
record WriterState(String name, long lastPrepared) {}
