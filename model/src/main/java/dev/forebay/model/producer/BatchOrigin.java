package dev.forebay.model.producer;

/**
 * Where a producer has sent a batch, and under which numbers. In each shard and epoch, a producer numbers its rows from
 * 0, and goes on with 0 after {@link Integer#MAX_VALUE}.
 *
 * @param shard the one addressed, which owns the sequence even if the rows belong in others
 * @param producer negative for one whose batches are stored as often as they are sent
 * @param sequence the number of the first row
 */
public record BatchOrigin(int shard, long producer, short epoch, int sequence) {
    public static BatchOrigin unnumbered(int shard) {
        return new BatchOrigin(shard, -1, (short) -1, -1);
    }

    public boolean isNumbered() {
        return producer >= 0;
    }
}
