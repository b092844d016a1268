package dev.forebay.tableserver.server;

import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.tableserver.shard.HostedTable;
import dev.forebay.tableserver.write.Admission;
import java.util.concurrent.atomic.LongAdder;

/** Slows writers to the pace of the sealing of the log, and of their table's flushes. */
final class WriterPacing implements Admission {
    private final Sealer sealer;
    private final long unflushedBytes;
    private final LongAdder slowedNanos = new LongAdder();

    WriterPacing(Sealer sealer, long unflushedBytes) {
        this.sealer = sealer;
        this.unflushedBytes = unflushedBytes;
    }

    @Override
    public void awaitRoom(HostedTable table) {
        long start = System.nanoTime();
        Runnable waited = table.use().waitingWrite();
        try {
            sealer.awaitRoom(table, MAX_WAIT);
            if (!table.backlog().awaitBelow(unflushedBytes, MAX_WAIT)) {
                throw new ForebayException(
                        ErrorCode.OVERLOADED,
                        "Table " + table.definition().name()
                                + " takes no more rows until its flush catches up; try again");
            }
            table.checkOpen();
        } finally {
            waited.run();
            slowedNanos.add(System.nanoTime() - start);
        }
    }

    long slowedNanos() {
        return slowedNanos.sum();
    }
}
