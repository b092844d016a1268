package dev.forebay.lake.timeline;

import dev.forebay.lake.layout.TableContext;
import dev.forebay.lake.layout.TableState;
import java.io.IOException;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Keeps the active timeline short. It never passes a pending instant, or an outside one that is not taken in. */
public final class Archiving {
    private final TableContext context;
    private final Commits commits;

    public Archiving(TableContext context, Commits commits) {
        this.context = context;
        this.commits = commits;
    }

    /** The last of the instants that are due, if any are. */
    public Optional<String> dueUpTo() throws IOException, SQLException {
        return commits.exclusively(
                () -> due().stream().map(Timeline.Entry::time).reduce((earlier, later) -> later));
    }

    /** Archives those that are still due, up to this one. */
    public void archive(String upTo) throws IOException, SQLException {
        commits.exclusively(() -> {
            List<Timeline.Entry> due = due().stream()
                    .filter(entry -> entry.time().compareTo(upTo) <= 0)
                    .toList();
            if (!due.isEmpty()) {
                TableState state = commits.latest();
                commits.change(() -> archive(state, due));
            }
            return due;
        });
    }

    private void archive(TableState state, List<Timeline.Entry> due) throws IOException, SQLException {
        String last = due.get(due.size() - 1).time();
        StateCheckpoint.write(context, state);
        new TimelineArchive(context, commits.files()).add(due);
        // Stock readers take no instant for archived that is later than the timeline's first, be that a savepoint.
        // They would then merge replaced logs into the newest slice.
        commits.remove(commits.files().savepoints().stream()
                .filter(savepoint -> savepoint.time().compareTo(last) <= 0)
                .toList());
        commits.remove(due);
        new SchemaHistory(context).remove(time -> time.compareTo(last) <= 0);
    }

    /** The newest flush stays, since stock readers take the schema from it. */
    private List<Timeline.Entry> due() throws IOException {
        TableState state = commits.latest();
        Set<String> held = new HashSet<>(Set.of(state.progress().lastFlush()));
        commits.waiting(state).forEach(instant -> held.add(instant.time()));
        return commits.state().isHeld() ? List.of() : TimelineArchive.due(commits.entries(), held);
    }
}
