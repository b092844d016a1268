package dev.forebay.spark.write;

import static java.util.Objects.requireNonNull;

import dev.forebay.model.direct.Effect;
import dev.forebay.model.direct.Epoch;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.Position;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.connector.write.PhysicalWriteInfo;
import org.apache.spark.sql.connector.write.WriterCommitMessage;
import org.apache.spark.sql.connector.write.streaming.StreamingDataWriterFactory;
import org.apache.spark.sql.connector.write.streaming.StreamingWrite;
import org.apache.spark.sql.execution.streaming.StreamExecution;
import org.jspecify.annotations.Nullable;

/**
 * Makes each micro-batch a direct write. It is committed as an epoch of the query's id, which Spark keeps in its
 * checkpoint, so a batch that Spark runs again after a crash is stored once.
 */
final class StreamSink implements StreamingWrite {
    private final SparkSession session;
    private final Supplier<WriteJob> begin;
    private final RowShape shape;
    private final Function<Position, Effect> effect;
    private final String query;
    private @Nullable WriteJob job;

    StreamSink(
            SparkSession session,
            Supplier<WriteJob> begin,
            RowShape shape,
            Function<Position, Effect> effect,
            String query) {
        this.session = session;
        this.begin = begin;
        this.shape = shape;
        this.effect = effect;
        this.query = query;
    }

    @Override
    public StreamingDataWriterFactory createStreamingWriterFactory(PhysicalWriteInfo tasks) {
        if (Boolean.parseBoolean(session.sparkContext().getLocalProperty(StreamExecution.IS_CONTINUOUS_PROCESSING()))) {
            throw new ForebayException(
                    ErrorCode.UNSUPPORTED, "Trigger.Continuous is not supported, since it cannot be exactly-once");
        }
        job = begin.get();
        return new RowWriter.Factory(job, shape);
    }

    @Override
    public boolean useCommitCoordinator() {
        return false;
    }

    @Override
    public void commit(long epoch, WriterCommitMessage[] tasks) {
        WriteJob begun = requireNonNull(job);
        begun.commit(tasks, effect.apply(begun.position(session)), new Epoch(query, epoch));
    }

    @Override
    public void abort(long epoch, WriterCommitMessage[] tasks) {
        if (job != null) {
            job.abort();
        }
    }
}
