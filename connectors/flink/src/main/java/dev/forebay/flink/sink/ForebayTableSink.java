package dev.forebay.flink.sink;

import dev.forebay.flink.table.ConnectorOptions;
import dev.forebay.flink.table.ConnectorOptions.Guarantee;
import dev.forebay.flink.table.RateLimit;
import dev.forebay.flink.table.TableLink;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.TableDefinition;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.flink.api.connector.sink2.Sink;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.core.execution.CheckpointingMode;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.DataStreamSink;
import org.apache.flink.streaming.api.environment.CheckpointConfig;
import org.apache.flink.table.catalog.ResolvedSchema;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.ProviderContext;
import org.apache.flink.table.connector.sink.DataStreamSinkProvider;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.connector.sink.abilities.SupportsPartitioning;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.factories.FactoryUtil;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/** A table as the target of an INSERT. */
public final class ForebayTableSink implements DynamicTableSink, SupportsPartitioning {
    private final TableLink table;
    private final ResolvedSchema schema;
    private final ReadableConfig options;
    private Set<String> staticPartitions = Set.of();
    private @Nullable ChangelogMode input;

    public ForebayTableSink(TableLink table, ResolvedSchema schema, ReadableConfig options) {
        if (table.isChanges()) {
            throw new ForebayException(
                    ErrorCode.UNSUPPORTED, table + " is an incremental view, which can only be read");
        }
        if (table.definition().isView()) {
            // Flink's rows lack the hidden key, so they would be refused for that before the server saw them.
            throw new ForebayException(
                    ErrorCode.UNSUPPORTED,
                    "%s is a materialized view, and takes no writes; write to the tables that its query reads"
                            .formatted(table.name()));
        }
        this.table = table;
        this.schema = schema;
        this.options = options;
    }

    @Override
    public ChangelogMode getChangelogMode(ChangelogMode requested) {
        // Only the first call tells of the query. Flink 2 goes on to ask what the sink would make of every kind.
        input = input == null ? requested : input;
        TableDefinition definition = table.definition();
        if (!definition.isKeyed()) {
            return ChangelogMode.insertOnly();
        }
        if (definition.orderingColumn().isEmpty() && !definition.isWide()) {
            return ChangelogMode.upsert();
        }
        // Unlike upsert(), this asks Flink 2 for deletes with the whole row, and so with their ordering values.
        return ChangelogMode.newBuilder()
                .addContainedKind(RowKind.INSERT)
                .addContainedKind(RowKind.UPDATE_AFTER)
                .addContainedKind(RowKind.DELETE)
                .build();
    }

    @Override
    public SinkRuntimeProvider getSinkRuntimeProvider(Context context) {
        boolean batchJob = context.isBounded();
        SinkSpec spec = specOf(context);
        if (input != null && !input.containsOnly(RowKind.INSERT)) {
            spec.checkTakesUpdates();
        }
        return new DataStreamSinkProvider() {
            @Override
            public DataStreamSink<?> consumeDataStream(ProviderContext provider, DataStream<RowData> rows) {
                CheckpointConfig checkpoints = rows.getExecutionEnvironment().getCheckpointConfig();
                DataStreamSink<RowData> sink =
                        rows.sinkTo(sink(spec, batchJob, checkpoints)).name(asSummaryString());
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

    /** Flink puts the values into each row, but does not count their columns among the targets. */
    @Override
    public void applyStaticPartition(Map<String, String> partition) {
        staticPartitions = Set.copyOf(partition.keySet());
    }

    @Override
    public DynamicTableSink copy() {
        ForebayTableSink copy = new ForebayTableSink(table, schema, options);
        copy.staticPartitions = staticPartitions;
        copy.input = input;
        return copy;
    }

    @Override
    public String asSummaryString() {
        return table.toString();
    }

    // Flink 1.20 has no other way to tell the targets. Their indexes count computed columns too.
    @SuppressWarnings("deprecation")
    private SinkSpec specOf(Context context) {
        RowType rowType = (RowType) schema.toPhysicalRowDataType().getLogicalType();
        List<String> targets = context.getTargetColumns().stream()
                .flatMap(Arrays::stream)
                .map(path -> schema.getColumnNames().get(path[0]))
                .toList();
        List<String> written = rowType.getFieldNames().stream()
                .filter(name -> targets.isEmpty() || targets.contains(name) || staticPartitions.contains(name))
                .toList();
        return new SinkSpec(table, rowType, written, RateLimit.of(options, ConnectorOptions.SINK_RATE_LIMIT));
    }

    private Sink<RowData> sink(SinkSpec spec, boolean batchJob, CheckpointConfig checkpoints) {
        boolean commits = batchJob
                || (checkpoints.isCheckpointingEnabled()
                        && checkpoints.getCheckpointingConsistencyMode() == CheckpointingMode.EXACTLY_ONCE);
        if (!commits && options.getOptional(ConnectorOptions.SINK_DELIVERY).isEmpty()) {
            spec.refuseSums(
                    "a restart would write rows again. Set 'execution.checkpointing.interval', with the mode EXACTLY_ONCE, or else 'sink.delivery' = 'at-least-once'");
        }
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
