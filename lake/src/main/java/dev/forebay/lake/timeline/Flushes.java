package dev.forebay.lake.timeline;

import dev.forebay.lake.DataFile;
import dev.forebay.lake.LakeEdit;
import dev.forebay.lake.layout.Commit;
import dev.forebay.lake.layout.Edits;
import dev.forebay.lake.layout.FileDelta;
import dev.forebay.lake.layout.Markers;
import dev.forebay.lake.layout.TableContext;
import dev.forebay.lake.layout.TableState;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.Position;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.table.Watermark;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.hudi.common.table.timeline.HoodieTimeline;

/** The instants of flushes. A flush's edits lie in its requested file, so it can be completed after a crash. */
public final class Flushes {
    private final TableContext context;
    private final TableDefinition table;
    private final Commits commits;

    public Flushes(TableContext context, Commits commits) {
        this.context = context;
        this.commits = commits;
        table = context.table();
    }

    public Intent.Pending begin(List<LakeEdit> edits, Watermark watermark) throws IOException, SQLException {
        TableState state = commits.latest();
        if (table.schemaVersion() < state.schemaVersion()) {
            throw new ForebayException(
                    ErrorCode.CONFLICT, "Table " + table.name() + " was altered before the flush began");
        }
        long lastEdit = state.lastEdit();
        List<LakeEdit> carried =
                edits.stream().filter(edit -> edit.number() > lastEdit).toList();
        boolean replaces =
                carried.stream().anyMatch(edit -> !edit.removedFiles().isEmpty());
        String appendAction = replaces ? HoodieTimeline.REPLACE_COMMIT_ACTION : HoodieTimeline.COMMIT_ACTION;
        String action = table.isKeyed() ? HoodieTimeline.DELTA_COMMIT_ACTION : appendAction;
        Intent intent = new Intent(
                Intent.Kind.FLUSH, table.schemaVersion(), carried, List.of(), watermark.atLeast(state.watermark()));
        return new Intent.Pending(commits.begin(action, intent), action, intent);
    }

    public void checkPending(String instant) throws IOException {
        if (commits.pending(Intent.Kind.FLUSH, instant).isEmpty()) {
            throw notPending(instant);
        }
    }

    public void complete(String instant, List<DataFile> files, Position flushed) throws IOException, SQLException {
        commits.locked(() -> {
            Optional<Intent.Pending> pending = commits.pending(Intent.Kind.FLUSH, instant);
            TableState state = commits.latest();
            if (pending.isPresent()) {
                commits.complete(
                        table, pending.get(), commit(state, pending.get().intent(), files, flushed), files);
            } else if (commits.isCompleted(instant) || state.flushed().total() >= flushed.total()) {
                new Markers(context).clear(instant);
            } else {
                throw notPending(instant);
            }
            return instant;
        });
    }

    public void rollBackPending() throws IOException, SQLException {
        commits.rollBackAll(Intent.Kind.FLUSH);
        commits.rollBackAll(Intent.Kind.REARRANGEMENT);
        commits.rollBackInherited();
        commits.clearStaleMarkers();
    }

    private Commit commit(TableState state, Intent intent, List<DataFile> files, Position flushed) {
        List<LakeEdit> edits = intent.edits();
        long lastEdit = edits.stream().mapToLong(LakeEdit::number).max().orElse(state.lastEdit());
        List<String> takenIn = edits.stream()
                .flatMap(edit -> Stream.ofNullable(edit.outsideInstant()))
                .toList();
        FileDelta delta = Edits.flushed(table, state, edits, files);
        boolean readById = SchemaHistory.needsIds(table.atVersion(intent.schemaVersion()), state, delta);
        return new Commit(
                delta,
                new Commit.Flush(flushed, lastEdit, intent.schemaVersion(), readById, takenIn, intent.watermark()),
                null,
                null);
    }

    private ForebayException notPending(String instant) {
        return new ForebayException(
                ErrorCode.INTERNAL, "Table %s has no pending flush at instant %s".formatted(table.name(), instant));
    }
}
