package dev.forebay.flink.source;

import dev.forebay.flink.lookup.BatchedLookup;
import dev.forebay.flink.table.TableLink;
import dev.forebay.model.filter.Filter;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.ProviderContext;
import org.apache.flink.table.connector.source.DataStreamScanProvider;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.connector.source.LookupTableSource;
import org.apache.flink.table.connector.source.ScanTableSource;
import org.apache.flink.table.connector.source.abilities.SupportsFilterPushDown;
import org.apache.flink.table.connector.source.abilities.SupportsLimitPushDown;
import org.apache.flink.table.connector.source.abilities.SupportsProjectionPushDown;
import org.apache.flink.table.connector.source.abilities.SupportsWatermarkPushDown;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.expressions.ResolvedExpression;
import org.apache.flink.table.factories.FactoryUtil;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/** A table as the input of a query: scanned, or looked up. */
public final class ForebayTableSource
        implements ScanTableSource,
                LookupTableSource,
                SupportsProjectionPushDown,
                SupportsFilterPushDown,
                SupportsLimitPushDown,
                SupportsWatermarkPushDown {
    private final ReadableConfig options;
    private SourceSpec spec;
    private @Nullable WatermarkStrategy<RowData> watermarks;

    public ForebayTableSource(TableLink table, RowType rowType, ReadableConfig options, boolean batchJob) {
        this(options, new SourceSpec(table, ScanOptions.of(table, options, batchJob), rowType), null);
    }

    private ForebayTableSource(
            ReadableConfig options, SourceSpec spec, @Nullable WatermarkStrategy<RowData> watermarks) {
        this.options = options;
        this.spec = spec;
        this.watermarks = watermarks;
    }

    @Override
    public ChangelogMode getChangelogMode() {
        if (spec.givesRetractions()) {
            return ChangelogMode.all();
        }
        return spec.givesUpserts() ? ChangelogMode.upsert() : ChangelogMode.insertOnly();
    }

    @Override
    public boolean supportsNestedProjection() {
        return false;
    }

    @Override
    public void applyProjection(int[][] fields, DataType produced) {
        spec = spec.producing((RowType) produced.getLogicalType());
    }

    @Override
    public SupportsFilterPushDown.Result applyFilters(List<ResolvedExpression> predicates) {
        PushedFilters translation = new PushedFilters(spec.table(), spec.produced());
        List<Filter> filters = new ArrayList<>(spec.filters());
        List<ResolvedExpression> accepted = new ArrayList<>();
        for (ResolvedExpression predicate : predicates) {
            translation
                    .of(predicate)
                    .filter(filter -> spec.mayFilterBy(filter.column()))
                    .ifPresent(filter -> {
                        filters.add(filter);
                        accepted.add(predicate);
                    });
        }
        spec = spec.withFilters(filters);
        return SupportsFilterPushDown.Result.of(accepted, predicates);
    }

    @Override
    public void applyLimit(long limit) {
        spec = spec.withLimit(limit);
    }

    @Override
    public void applyWatermark(WatermarkStrategy<RowData> strategy) {
        watermarks = strategy;
        spec = spec.withWatermarks();
    }

    @Override
    public ScanRuntimeProvider getScanRuntimeProvider(ScanContext context) {
        return new DataStreamScanProvider() {
            @Override
            public DataStream<RowData> produceDataStream(
                    ProviderContext provider, StreamExecutionEnvironment environment) {
                return rows(context, provider, environment);
            }

            @Override
            public boolean isBounded() {
                return spec.options().bounded();
            }
        };
    }

    @Override
    public LookupTableSource.LookupRuntimeProvider getLookupRuntimeProvider(LookupContext context) {
        return BatchedLookup.provider(spec.table(), spec.produced(), context.getKeys(), options);
    }

    @Override
    public DynamicTableSource copy() {
        return new ForebayTableSource(options, spec, watermarks);
    }

    @Override
    public String asSummaryString() {
        return spec.table().toString();
    }

    private DataStream<RowData> rows(
            ScanContext context, ProviderContext provider, StreamExecutionEnvironment environment) {
        // A batch job takes no checkpoints, whatever interval is set.
        boolean checkpointed =
                !spec.options().batchJob() && environment.getCheckpointConfig().isCheckpointingEnabled();
        WatermarkHold hold = new WatermarkHold(spec.options().bounded());
        SingleOutputStreamOperator<RowData> rows = environment.fromSource(
                new ForebaySource(spec, hold, checkpointed),
                watermarks == null ? WatermarkStrategy.noWatermarks() : new SnapshotWatermarks(watermarks, hold),
                asSummaryString(),
                context.createTypeInformation(spec.rowType()));
        provider.generateUid("forebay-source").ifPresent(rows::uid);
        options.getOptional(FactoryUtil.SOURCE_PARALLELISM).ifPresent(rows::setParallelism);
        if (!spec.hasLateChanges()) {
            return rows;
        }
        LateChangeFilter filter = new LateChangeFilter(spec, context);
        SingleOutputStreamOperator<RowData> winners = rows.keyBy(filter::keyOf, Types.STRING)
                .process(filter, context.createTypeInformation(spec.produced()))
                .name("Drop late changes");
        provider.generateUid("forebay-late-changes").ifPresent(winners::uid);
        return winners;
    }
}
