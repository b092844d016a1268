package dev.forebay.tableserver.write;

import dev.forebay.model.batch.Cells;
import dev.forebay.model.batch.RowRules;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.ChangeKind;
import dev.forebay.model.table.Position;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.table.Watermark;
import dev.forebay.tableserver.Bookmark;
import dev.forebay.tableserver.ViewAccess;
import dev.forebay.tableserver.entry.WriteIdentity;
import dev.forebay.tableserver.eventtime.Events;
import dev.forebay.tableserver.segment.Segment;
import dev.forebay.tableserver.segment.SegmentDrafts;
import dev.forebay.tableserver.shard.HostedTable;
import dev.forebay.tableserver.shard.Marker;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One step of a materialized view. Its rows are resolved already. */
public final class ViewWrite implements ViewAccess.Write {
    private final WritePath path;
    private final TableDefinition view;
    private final PendingEntries entries;
    private final ResolvedRows rows;

    public ViewWrite(WritePath path, TableDefinition view) {
        this.path = path;
        this.view = view;
        entries = path.pendingEntries();
        rows = new ResolvedRows(
                view,
                path.sources.allocator(),
                batch -> RowRules.check(view, batch.columns(), 0, path.limits.rowBytes()),
                entries::add);
    }

    @Override
    public void change(@Nullable Cells before, @Nullable Cells after) {
        if (before != null) {
            rows.add(before, true, after == null ? ChangeKind.DELETE : ChangeKind.UPDATE_BEFORE);
        }
        if (after != null) {
            rows.add(after, false, before == null ? ChangeKind.INSERT : ChangeKind.UPDATE_AFTER);
        }
    }

    @Override
    public Position commit(Position expected, String text, Watermark watermark) {
        rows.finish();
        HostedTable table = path.store.table(view);
        boolean isLarge = entries.bytes() > path.limits.bulkBytes() || entries.blocks() > path.limits.blocks();
        try (SegmentDrafts drafts = table.segments().drafts();
                BulkRows bulk = new BulkRows(path, table, view.schemaVersion(), drafts);
                PendingEntries none = path.pendingEntries()) {
            if (isLarge) {
                bulk.addAll(entries);
            }
            List<Segment> segments = bulk.finish();
            path.admission.awaitRoom(table);
            Runnable leave = table.gate().enter(true, Admission.MAX_WAIT);
            try {
                table.checkSchemaIs(view);
                if (!table.end().equals(expected)) {
                    throw new ForebayException(ErrorCode.CONFLICT, "Another writer has changed view " + view.name());
                }
                Bookmark bookmark = new Bookmark(text, watermark, view.schemaVersion(), 0);
                path.logMarker(
                        view,
                        isLarge ? none : entries,
                        new Marker(segments, null, Events.NONE, bookmark),
                        WriteIdentity.NONE,
                        drafts);
                return table.end();
            } finally {
                leave.run();
            }
        }
    }

    @Override
    public void close() {
        entries.close();
    }
}
