package dev.forebay.presto;

import com.facebook.presto.common.Page;
import com.facebook.presto.common.RuntimeStats;
import com.facebook.presto.common.block.Block;
import com.facebook.presto.spi.ColumnHandle;
import com.facebook.presto.spi.ConnectorPageSource;
import com.facebook.presto.spi.ConnectorSession;
import com.facebook.presto.spi.ConnectorSplit;
import com.facebook.presto.spi.ConnectorTableLayoutHandle;
import com.facebook.presto.spi.SplitContext;
import com.facebook.presto.spi.connector.ConnectorPageSourceProvider;
import com.facebook.presto.spi.connector.ConnectorTransactionHandle;
import dev.forebay.client.ReadPlans;
import dev.forebay.client.split.FileAccess;
import dev.forebay.model.batch.BatchStream;
import dev.forebay.model.batch.ColumnView;
import dev.forebay.model.batch.Rows;
import dev.forebay.model.filter.Filter;
import dev.forebay.model.plan.ReadRequest;
import dev.forebay.model.plan.Split;
import dev.forebay.model.table.ColumnType;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.jspecify.annotations.Nullable;

/** The rows of one split, on a worker: a page for each of the shared reader's batches. */
final class SplitPages implements ConnectorPageSource {
    private final Supplier<BatchStream> opener;
    private final List<Output> outputs;
    private final long limit;
    private @Nullable BatchStream batches;
    private boolean finished;
    private long rows;
    private long bytes;
    private long nanos;
    private long batchBytes;

    /** Adds what a join's other side has shown by the time that a split starts. */
    record Provider(ReadPlans plans, FileAccess files, PrestoTypes types) implements ConnectorPageSourceProvider {
        @Override
        public ConnectorPageSource createPageSource(
                ConnectorTransactionHandle transaction,
                ConnectorSession session,
                ConnectorSplit encoded,
                ConnectorTableLayoutHandle layout,
                List<ColumnHandle> columns,
                SplitContext context,
                RuntimeStats runtimeStats) {
            Split split = Failures.translated(((ScanSplit) encoded)::decode);
            ReadRequest request = split.request();
            SessionTimes times = SessionTimes.of(session);
            List<Output> outputs = new ArrayList<>();
            for (ColumnHandle handle : columns) {
                String name = ColumnRef.nameOf(handle);
                ColumnType type = request.column(name).type();
                outputs.add(new Output(request.columns().indexOf(name), new ColumnCopier(type, types.of(type), times)));
            }
            List<Filter> dynamic = context.getDynamicFilterPredicate()
                    .map(constraint ->
                            PushedFilters.of(constraint, request, times).all())
                    .orElse(List.of());
            return new SplitPages(() -> plans.read(split.where(dynamic), files), outputs, ((Scan) layout).limit());
        }
    }

    private record Output(int vector, ColumnCopier copier) {}

    private SplitPages(Supplier<BatchStream> opener, List<Output> outputs, long limit) {
        this.opener = opener;
        this.outputs = outputs;
        this.limit = limit;
    }

    @Override
    public @Nullable Page getNextPage() {
        long start = System.nanoTime();
        Optional<Page> page = finished ? Optional.empty() : Failures.translated(this::read);
        if (page.isEmpty() || rows >= limit) {
            close();
        }
        nanos += System.nanoTime() - start;
        return page.orElse(null);
    }

    private Optional<Page> read() {
        if (batches == null) {
            batches = opener.get();
        }
        if (!batches.next()) {
            return Optional.empty();
        }
        VectorSchemaRoot batch = batches.batch();
        Rows wanted = Rows.range(0, (int) Math.min(batch.getRowCount(), limit - rows));
        Block[] blocks = outputs.stream()
                .map(output -> output.copier.copy(ColumnView.of(batch.getVector(output.vector)), wanted))
                .toArray(Block[]::new);
        Page page = new Page(wanted.count(), blocks);
        rows += wanted.count();
        bytes += page.getSizeInBytes();
        batchBytes = batch.getFieldVectors().stream()
                .mapToLong(FieldVector::getBufferSize)
                .sum();
        return Optional.of(page);
    }

    @Override
    public boolean isFinished() {
        return finished;
    }

    @Override
    public long getCompletedBytes() {
        return bytes;
    }

    @Override
    public long getCompletedPositions() {
        return rows;
    }

    @Override
    public long getReadTimeNanos() {
        return nanos;
    }

    @Override
    public long getSystemMemoryUsage() {
        return batchBytes;
    }

    @Override
    public void close() {
        finished = true;
        batchBytes = 0;
        if (batches != null) {
            batches.close();
            batches = null;
        }
    }
}
