package dev.forebay.flink.source;

import dev.forebay.flink.state.StateFormat;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.connector.source.DynamicParallelismInference;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.table.data.RowData;

/** A table's snapshot, its changes, or one after the other. */
final class ForebaySource implements Source<RowData, TableSplit, SourcePlan>, DynamicParallelismInference {
    private static final long serialVersionUID = 1L;

    private final SourceSpec spec;
    private final WatermarkHold hold;
    private final boolean checkpointed;

    ForebaySource(SourceSpec spec, WatermarkHold hold, boolean checkpointed) {
        this.spec = spec;
        this.hold = hold;
        this.checkpointed = checkpointed;
    }

    @Override
    public Boundedness getBoundedness() {
        return spec.options().bounded() ? Boundedness.BOUNDED : Boundedness.CONTINUOUS_UNBOUNDED;
    }

    /** For a batch job that was given no parallelism. */
    @Override
    public int inferParallelism(DynamicParallelismInference.Context context) {
        return Math.min(
                context.getParallelismInferenceUpperBound(),
                spec.table().definition().options().buckets());
    }

    @Override
    public SplitEnumerator<TableSplit, SourcePlan> createEnumerator(SplitEnumeratorContext<TableSplit> context) {
        return restoreEnumerator(context, SourcePlan.notPlanned(spec));
    }

    @Override
    public SplitEnumerator<TableSplit, SourcePlan> restoreEnumerator(
            SplitEnumeratorContext<TableSplit> context, SourcePlan plan) {
        return new TableEnumerator(context, spec, checkpointed, plan.withGainedShards(spec));
    }

    @Override
    public SourceReader<RowData, TableSplit> createReader(SourceReaderContext context) {
        SnapshotReports reports =
                new SnapshotReports(context, checkpointed, spec.options().bounded());
        return new TableReader(context, spec, spec.table().connect(), reports, hold);
    }

    @Override
    public SimpleVersionedSerializer<TableSplit> getSplitSerializer() {
        return new StateFormat<>(TableSplit::write, TableSplit::read);
    }

    @Override
    public SimpleVersionedSerializer<SourcePlan> getEnumeratorCheckpointSerializer() {
        return new StateFormat<>(SourcePlan::write, SourcePlan::read);
    }
}
