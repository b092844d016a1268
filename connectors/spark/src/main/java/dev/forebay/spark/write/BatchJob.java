package dev.forebay.spark.write;

import dev.forebay.model.direct.Effect;
import dev.forebay.model.table.Position;
import java.util.function.Function;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.connector.write.BatchWrite;
import org.apache.spark.sql.connector.write.DataWriterFactory;
import org.apache.spark.sql.connector.write.PhysicalWriteInfo;
import org.apache.spark.sql.connector.write.WriterCommitMessage;

/** One run of a statement that writes. */
class BatchJob implements BatchWrite {
    final WriteJob job;
    final RowShape shape;
    private final SparkSession session;
    private final Function<Position, Effect> effect;
    private final boolean mayBeMerge;

    /** @param mayBeMerge false for an INSERT into a wide table, which must merge its columns whatever it has read */
    BatchJob(
            SparkSession session, WriteJob job, RowShape shape, Function<Position, Effect> effect, boolean mayBeMerge) {
        this.mayBeMerge = mayBeMerge;
        this.session = session;
        this.job = job;
        this.shape = shape;
        this.effect = effect;
    }

    @Override
    public DataWriterFactory createBatchWriterFactory(PhysicalWriteInfo tasks) {
        return new RowWriter.Factory(job, shape);
    }

    /** A task's commit shows nothing, so any number of its attempts may make one. */
    @Override
    public boolean useCommitCoordinator() {
        return false;
    }

    @Override
    public void commit(WriterCommitMessage[] tasks) {
        Effect asked = effect.apply(job.position(session));
        // Spark makes a plain insert of a MERGE that only inserts, though its rows too come from a read of the table.
        boolean mayOverride = mayBeMerge
                && asked instanceof Effect.Add
                && job.table().definition().isKeyed();
        job.commit(
                tasks,
                mayOverride ? job.read(session).<Effect>map(Effect.Revise::new).orElse(asked) : asked);
    }

    @Override
    public void abort(WriterCommitMessage[] tasks) {
        job.abort();
    }
}
