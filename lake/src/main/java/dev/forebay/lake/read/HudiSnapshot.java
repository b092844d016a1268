package dev.forebay.lake.read;

import dev.forebay.lake.DataFile;
import dev.forebay.lake.LakeScan;
import dev.forebay.lake.LakeSnapshot;
import dev.forebay.lake.layout.FileGroup;
import dev.forebay.lake.layout.TableContext;
import dev.forebay.lake.layout.TableState;
import dev.forebay.lake.timeline.CommittedState;
import dev.forebay.model.batch.BatchStream;
import dev.forebay.model.filter.Filter;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.Position;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;

/** One pinned state of a table. Scans and look-ups pin it again, so they may outlive the snapshot. */
public final class HudiSnapshot implements LakeSnapshot {
    private final TableContext context;
    private final CommittedState committed;
    private final FileRanges ranges;
    private final TableState state;
    private final AtomicBoolean closed = new AtomicBoolean();

    public HudiSnapshot(TableContext context, CommittedState committed, FileRanges ranges) {
        this.ranges = ranges;
        this.context = context;
        this.committed = committed;
        state = committed.pin();
    }

    @Override
    public Position flushed() {
        return state.flushed();
    }

    @Override
    public List<DataFile> files() {
        return state.files();
    }

    @Override
    public LakeScan scan(List<Filter> filters) {
        List<FileGroup> candidates = new GroupPruning(context).forFilters(state, filters);
        List<FileGroup> groups = context.gate().call("read", () -> ranges.prune(candidates, filters));
        return new HudiScan(context, state, groups, filters, pinAgain());
    }

    @Override
    public BatchStream find(VectorSchemaRoot keys, List<Column> columns, BufferAllocator allocator) {
        List<FileGroup> groups = new GroupPruning(context).forKeys(state, keys);
        KeyLookup lookup = new KeyLookup(context, columns, allocator, pinAgain());
        try {
            context.gate().run("read", () -> lookup.start(groups, keys));
            return lookup;
        } catch (RuntimeException failure) {
            lookup.close();
            throw failure;
        }
    }

    @Override
    public void close() {
        if (closed.compareAndSet(false, true)) {
            committed.unpin(state);
        }
    }

    private Runnable pinAgain() {
        committed.pin(state);
        return () -> committed.unpin(state);
    }
}
