package dev.forebay.flink.source;

import static java.util.Objects.requireNonNull;

import dev.forebay.client.ForebayClient;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.connector.base.source.reader.RecordEmitter;
import org.apache.flink.connector.base.source.reader.SingleThreadMultiplexSourceReaderBase;
import org.apache.flink.core.io.InputStatus;
import org.apache.flink.metrics.Counter;
import org.apache.flink.table.data.RowData;

/** One subtask of a source. A split's state is what is left of it. */
final class TableReader
        extends SingleThreadMultiplexSourceReaderBase<Chunk, RowData, TableSplit, AtomicReference<TableSplit>> {
    private final ForebayClient client;
    private final SnapshotReports reports;
    private final WatermarkHold hold;
    private final boolean bounded;

    TableReader(
            SourceReaderContext context,
            SourceSpec spec,
            ForebayClient client,
            SnapshotReports reports,
            WatermarkHold hold) {
        super(
                () -> new SplitFetcher(spec, client.plans(), new FlinkFiles(context.getConfiguration())),
                emitter(context, spec, reports, hold),
                context.getConfiguration(),
                context);
        this.client = client;
        this.reports = reports;
        this.hold = hold;
        bounded = spec.options().bounded();
    }

    @Override
    public void start() {
        if (!bounded || getNumberOfCurrentlyAssignedSplits() == 0) {
            context.sendSplitRequest();
        }
    }

    @Override
    public InputStatus pollNext(ReaderOutput<RowData> output) throws Exception {
        InputStatus status = super.pollNext(output);
        if (status != InputStatus.END_OF_INPUT || bounded) {
            return status;
        }
        // There are more readers than shards, and this one must not hold the watermark back.
        output.markIdle();
        return InputStatus.NOTHING_AVAILABLE;
    }

    @Override
    public List<TableSplit> snapshotState(long checkpointId) {
        reports.checkpointBegun(checkpointId);
        return super.snapshotState(checkpointId);
    }

    @Override
    public void notifyCheckpointComplete(long checkpointId) {
        reports.checkpointComplete(checkpointId);
    }

    @Override
    public void close() throws Exception {
        try (client) {
            super.close();
        }
    }

    @Override
    protected void onSplitFinished(Map<String, AtomicReference<TableSplit>> finished) {
        if (getNumberOfCurrentlyAssignedSplits() == 0) {
            context.sendSplitRequest();
        }
    }

    @Override
    protected AtomicReference<TableSplit> initializedState(TableSplit split) {
        reports.reached(split);
        hold.reached(split);
        return new AtomicReference<>(split);
    }

    @Override
    protected TableSplit toSplitType(String splitId, AtomicReference<TableSplit> state) {
        return requireNonNull(state.get());
    }

    private static RecordEmitter<Chunk, RowData, AtomicReference<TableSplit>> emitter(
            SourceReaderContext context, SourceSpec spec, SnapshotReports reports, WatermarkHold hold) {
        Runnable pace = spec.options().rateLimit().pace(context.currentParallelism());
        Counter rowsIn = context.metricGroup().getIOMetricGroup().getNumRecordsInCounter();
        return (chunk, output, state) -> {
            for (RowData row : chunk.rows()) {
                pace.run();
                output.collect(row);
            }
            // Flink has counted the chunk as one.
            rowsIn.inc(chunk.rows().size() - 1L);
            state.set(chunk.rest());
            reports.reached(chunk.rest());
            hold.reached(chunk.rest());
        };
    }
}
