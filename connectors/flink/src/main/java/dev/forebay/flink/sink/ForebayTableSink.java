package dev.forebay.flink.sink;

import dev.forebay.flink.table.ConnectorOptions;
import dev.forebay.flink.table.ConnectorOptions.Guarantee;
import dev.forebay.flink.table.RateLimit;
import dev.forebay.flink.table.TableLink;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.TableDefinition;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.api.connector.sink2.Sink;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.core.execution.CheckpointingMode;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.DataStreamSink;
import org.apache.flink.streaming.api.environment.CheckpointConfig;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.ProviderContext;
import org.apache.flink.table.connector.sink.DataStreamSinkProvider;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.connector.sink.abilities.SupportsPartitioning;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.factories.FactoryUtil;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.RowKind;

/** A table as the target of an INSERT. */
public final class ForebayTableSink implements DynamicTableSink, SupportsPartitioning {
    private final SinkSpec spec;
    private final ReadableConfig options;

    public ForebayTableSink(TableLink table, RowType rowType, ReadableConfig options) {
        if (table.isChanges()) {
            throw new ForebayException(
                    ErrorCode.UNSUPPORTED, table + " is an incremental view, which can only be read");
        }
        this.spec = new SinkSpec(table, rowType, RateLimit.of(options, ConnectorOptions.SINK_RATE_LIMIT));
        this.options = options;
    }

    @Override
    public ChangelogMode getChangelogMode(ChangelogMode requested) {
        TableDefinition table = spec.table().definition();
        if (!table.isKeyed()) {
            return ChangelogMode.insertOnly();
        }
        if (table.orderingColumn().isEmpty()) {
            return ChangelogMode.upsert();
        }
        // Unlike upsert(), this asks Flink 2 for deletes with the whole row, and so with an ordering value.
        return ChangelogMode.newBuilder()
                .addContainedKind(RowKind.INSERT)
                .addContainedKind(RowKind.UPDATE_AFTER)
                .addContainedKind(RowKind.DELETE)
                .build();
    }

    @Override
    public SinkRuntimeProvider getSinkRuntimeProvider(Context context) {
        boolean batchJob = context.isBounded();
        return new DataStreamSinkProvider() {
            @Override
            public DataStreamSink<?> consumeDataStream(ProviderContext provider, DataStream<RowData> rows) {
                CheckpointConfig checkpoints = rows.getExecutionEnvironment().getCheckpointConfig();
                DataStreamSink<RowData> sink =
                        rows.sinkTo(sink(batchJob, checkpoints)).name(asSummaryString());
                provider.generateUid("forebay-sink").ifPresent(sink::uid);
                // Flink shuffles by key for a parallelism that was asked for. Any other would scatter a key's changes.
                sink.getTransformation()
                        .setParallelism(
                                getParallelism().orElse(rows.getParallelism()),
                                getParallelism().isPresent());
                return sink;
            }

            @Override
            public Optional<Integer> getParallelism() {
                return options.getOptional(FactoryUtil.SINK_PARALLELISM);
            }
        };
    }

    /** Flink puts the values into each row, which is all that it takes. */
    @Override
    public void applyStaticPartition(Map<String, String> partition) {}

    @Override
    public DynamicTableSink copy() {
        return new ForebayTableSink(spec.table(), spec.rowType(), options);
    }

    @Override
    public String asSummaryString() {
        return spec.table().toString();
    }

    private Sink<RowData> sink(boolean batchJob, CheckpointConfig checkpoints) {
        boolean commits = batchJob
                || (checkpoints.isCheckpointingEnabled()
                        && checkpoints.getCheckpointingConsistencyMode() == CheckpointingMode.EXACTLY_ONCE);
        Guarantee guarantee = options.getOptional(ConnectorOptions.SINK_DELIVERY)
                .orElse(commits ? Guarantee.EXACTLY_ONCE : Guarantee.AT_LEAST_ONCE);
        if (guarantee == Guarantee.AT_LEAST_ONCE) {
            return new AtLeastOnceSink(spec);
        }
        if (!commits) {
            throw new ForebayException(
                    ErrorCode.INVALID_ARGUMENT,
                    "A stream is written exactly once to %s only with checkpoints; set 'execution.checkpointing.interval', and leave their mode at EXACTLY_ONCE"
                            .formatted(spec.table()));
        }
        return new ExactlyOnceSink(spec, batchJob, options.get(ConnectorOptions.SINK_ASSUME_COMMITTED));
    }
}
