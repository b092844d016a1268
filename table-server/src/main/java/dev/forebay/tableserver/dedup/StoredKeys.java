package dev.forebay.tableserver.dedup;

import dev.forebay.model.batch.Rows;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.Position;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.value.Micros;
import dev.forebay.tableserver.block.BlockRows;
import dev.forebay.tableserver.block.CommitRuns;
import dev.forebay.tableserver.block.OpenBlock;
import dev.forebay.tableserver.read.BlockSources;
import dev.forebay.tableserver.read.ShardCursor;
import dev.forebay.tableserver.read.StartPositions;
import dev.forebay.tableserver.shard.HostedTable;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The keys that one table has stored within its window. It learns them from the table's changes alone. So it needs no
 * place in a checkpoint, knows the rows of every kind of write, and knows none that is not durable.
 */
final class StoredKeys implements AutoCloseable {
    private final HostedTable table;
    private final BlockSources sources;
    private final KeyStore keys;
    private List<Column> key = List.of();
    private Duration window = Duration.ZERO;
    private long @Nullable [] reached;

    StoredKeys(HostedTable table, BlockSources sources, KeyMemory memory) {
        this.table = table;
        this.sources = sources;
        keys = new KeyStore(memory);
    }

    /** As of the last {@link #catchUp}. Empty if the table keeps repeats. */
    List<Column> key() {
        return key;
    }

    /** As of the last {@link #catchUp}. */
    boolean holds(long high, long low) {
        Sighting latest = keys.find(high, low);
        return latest != null && (latest.order & 1) == 1;
    }

    /**
     * Reads the changes up to the table's end. After a failure it goes on where it was.
     *
     * @param check is run between blocks, and ends the reading by throwing
     */
    void catchUp(Instant now, Runnable check) {
        Position end = table.end();
        // Read after the end, so that no change before the end has a later schema.
        TableDefinition definition = table.definition();
        follow(definition);
        if (key.isEmpty()) {
            return;
        }
        Instant since = now.minus(window).plusNanos(1000);
        keys.forgetBefore(Micros.of(since));
        if (reached != null && Position.of(end.table(), reached).equals(end)) {
            return;
        }
        try (HostedTable.Hold hold = table.holdAll()) {
            long[] next = reached != null
                    ? reached
                    : StartPositions.since(sources, table, hold.from(), end, since)
                            .toArray();
            reached = next;
            for (int shard = 0; shard < next.length; shard++) {
                long from = Math.max(next[shard], hold.from().offset(shard));
                ShardCursor cursor =
                        sources.cursor(table, shard, from, end.offset(shard)).as(definition);
                for (BlockRows part = cursor.next(); part != null; part = cursor.next()) {
                    try (OpenBlock block = part.block()) {
                        check.run();
                        learn(definition, block, part.rows());
                        next[shard] = block.firstOffset() + part.rows().to();
                    }
                }
                next[shard] = end.offset(shard);
            }
        }
    }

    KeyStore keys() {
        return keys;
    }

    @Override
    public void close() {
        keys.close();
        reached = null;
    }

    private void follow(TableDefinition definition) {
        List<Column> wanted = definition.dedupColumns();
        Duration wantedWindow =
                definition.options().dedup().map(dedup -> dedup.window()).orElse(Duration.ZERO);
        if (!wanted.equals(key) || wantedWindow.compareTo(window) > 0) {
            close();
        }
        key = wanted;
        window = wantedWindow;
    }

    /** A delete makes its key new again, unless the same commit inserts it, as an UPDATE does, in whichever shard. */
    private void learn(TableDefinition definition, OpenBlock block, Rows rows) {
        Fingerprints prints = Fingerprints.of(
                block.columns(), table.schemas().layouts(definition.schemaVersion()), definition.indexesOf(key), rows);
        CommitRuns commits = block.commits();
        for (int nth = 0; nth < prints.keyed().count(); nth++) {
            int row = prints.keyed().get(nth);
            int run = commits.runOf(row);
            long order = 2 * commits.commit(run) + (block.isDelete(row) ? 0 : 1);
            keys.put(prints.highs()[row], prints.lows()[row], commits.timeMicros(run), order);
        }
    }
}
