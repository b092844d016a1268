package dev.forebay.flink.sink;

import dev.forebay.flink.state.StateFormat;
import dev.forebay.model.service.TransactionId;
import java.util.Collection;
import java.util.List;
import java.util.UUID;
import org.apache.flink.api.connector.sink2.Committer;
import org.apache.flink.api.connector.sink2.CommitterInitContext;
import org.apache.flink.api.connector.sink2.Sink;
import org.apache.flink.api.connector.sink2.SinkWriter;
import org.apache.flink.api.connector.sink2.StatefulSinkWriter;
import org.apache.flink.api.connector.sink2.SupportsCommitter;
import org.apache.flink.api.connector.sink2.SupportsWriterState;
import org.apache.flink.api.connector.sink2.WriterInitContext;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.streaming.api.connector.sink2.CommittableMessage;
import org.apache.flink.streaming.api.connector.sink2.SupportsPreCommitTopology;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.table.data.RowData;

/** Each subtask prepares a transaction at every checkpoint, which is committed once the checkpoint is complete. */
final class ExactlyOnceSink
        implements Sink<RowData>,
                SupportsWriterState<RowData, WriterState>,
                SupportsCommitter<TransactionId>,
                SupportsPreCommitTopology<TransactionId, TransactionId> {
    private static final long serialVersionUID = 1L;

    private final SinkSpec spec;
    private final boolean batchJob;
    private final boolean assumeCommitted;

    /** Tells this sink's writers from those of any other, in this job or another. */
    private final String id = UUID.randomUUID().toString();

    ExactlyOnceSink(SinkSpec spec, boolean batchJob, boolean assumeCommitted) {
        this.spec = spec;
        this.batchJob = batchJob;
        this.assumeCommitted = assumeCommitted;
    }

    @Override
    public SinkWriter<RowData> createWriter(WriterInitContext context) {
        return restoreWriter(context, List.of());
    }

    @Override
    public StatefulSinkWriter<RowData, WriterState> restoreWriter(
            WriterInitContext context, Collection<WriterState> restored) {
        // Only attempts that began from the same checkpoint at the same parallelism share a name. So whatever is
        // prepared under it now is in no checkpoint that counts, whichever subtask has been given the earlier names.
        String name = "flink-%s-%d-%d-of-%d"
                .formatted(
                        id,
                        context.getRestoredCheckpointId().orElse(0),
                        context.getTaskInfo().getIndexOfThisSubtask(),
                        context.getTaskInfo().getNumberOfParallelSubtasks());
        return TransactionalWriter.open(spec, context, name, restored);
    }

    /** In a batch job, one committer waits for all the writers. Each one's own would commit while another could still fail. */
    @Override
    public DataStream<CommittableMessage<TransactionId>> addPreCommitTopology(
            DataStream<CommittableMessage<TransactionId>> prepared) {
        return batchJob ? prepared.global() : prepared;
    }

    @Override
    public SimpleVersionedSerializer<TransactionId> getWriteResultSerializer() {
        return getCommittableSerializer();
    }

    @Override
    public Committer<TransactionId> createCommitter(CommitterInitContext context) {
        return new TransactionCommitter(spec.table().connect(), assumeCommitted);
    }

    @Override
    public SimpleVersionedSerializer<WriterState> getWriterStateSerializer() {
        return new StateFormat<>(
                (state, output) -> {
                    output.writeUTF(state.name());
                    output.writeLong(state.lastPrepared());
                },
                input -> new WriterState(input.readUTF(), input.readLong()));
    }

    @Override
    public SimpleVersionedSerializer<TransactionId> getCommittableSerializer() {
        return new StateFormat<>(
                (transaction, output) -> output.writeUTF(transaction.toString()),
                input -> TransactionId.parse(input.readUTF()));
    }
}
