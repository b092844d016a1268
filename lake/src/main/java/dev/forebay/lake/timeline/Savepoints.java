package dev.forebay.lake.timeline;

import dev.forebay.disk.CheckedFile;
import dev.forebay.lake.LakeJson;
import dev.forebay.lake.layout.InstantTimes;
import dev.forebay.lake.layout.TableContext;
import dev.forebay.lake.layout.TableState;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.service.Savepoint;
import dev.forebay.model.table.TableName;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import org.apache.hudi.common.table.timeline.HoodieTimeline;
import org.jspecify.annotations.Nullable;

/**
 * A table's named states, each in a file of ours. Hudi's timeline shows one as a savepoint instant for as long as its
 * commit is not archived.
 */
public final class Savepoints {
    private static final String KIND = "savepoint";
    private static final int VERSION = 1;
    private static final int MOST = 100;
    private static final int MOST_NAME_CHARACTERS = 255;

    private final TableContext context;
    private final Commits commits;
    private final Path folder;
    private @Nullable List<Stored> loaded;

    /** @param commit the instant that Hudi knows it by; empty on a table with no commit */
    record Stored(String name, String time, String commit, StateCheckpoint.Stored state) {
        Savepoint describe() {
            return new Savepoint(
                    name, InstantTimes.parse(time), state.progress().flushed());
        }
    }

    public Savepoints(TableContext context, Commits commits) {
        this.context = context;
        this.commits = commits;
        folder = context.folder().ours().resolve("savepoints");
    }

    public Savepoint create(String name) throws IOException, SQLException {
        return commits.locked(() -> {
            checkRoomFor(name);
            TableState state = commits.latest().withoutHistory();
            String commit = commits.entries().stream()
                    .filter(Timeline.Entry::isCompletedCommit)
                    .map(Timeline.Entry::time)
                    .reduce("", (earlier, later) -> later);
            load().forEach(other -> commits.files().witness(other.time()));
            Stored stored = new Stored(name, commits.files().nextTime(), commit, StateCheckpoint.Stored.of(state));
            loaded = null;
            context.files().disk().createFolders(folder);
            CheckedFile.write(
                    context.files().disk(), folder.resolve(stored.time()), KIND, VERSION, LakeJson.write(stored));
            if (!commit.isEmpty() && instantsAt(commit).stream().noneMatch(Timeline.Entry::isCompleted)) {
                commits.change(() -> commits.files()
                        .complete(
                                HoodieTimeline.SAVEPOINT_ACTION,
                                commit,
                                TimelineMetadata.savepoint(stored.describe(), state.files())));
            }
            return stored.describe();
        });
    }

    public void drop(String name) throws IOException, SQLException {
        commits.exclusively(() -> {
            Stored dropped = find(name)
                    .orElseThrow(() -> new ForebayException(
                            ErrorCode.NOT_FOUND,
                            "Table %s has no savepoint '%s'"
                                    .formatted(context.table().name(), name)));
            if (load().stream()
                            .filter(other -> other.commit().equals(dropped.commit()))
                            .count()
                    == 1) {
                for (Timeline.Entry entry : instantsAt(dropped.commit())) {
                    commits.change(() -> commits.files().remove(entry.states(), true));
                }
            }
            loaded = null;
            context.files().delete(List.of(folder.resolve(dropped.time())));
            return dropped;
        });
    }

    /** Oldest first. */
    public List<Savepoint> list() throws IOException {
        return load().stream().map(Stored::describe).toList();
    }

    /** Oldest first. */
    public List<TableState> states() throws IOException {
        return load().stream().map(stored -> stored.state().toState()).toList();
    }

    /** At the last listing: the instants of other writers' savepoints. */
    public List<String> foreign() throws IOException {
        synchronized (commits) {
            List<String> times = commits.files().savepoints().stream()
                    .filter(Timeline.Entry::isCompleted)
                    .map(Timeline.Entry::time)
                    .collect(Collectors.toCollection(ArrayList::new));
            if (!times.isEmpty()) {
                load().forEach(stored -> times.remove(stored.commit()));
            }
            return times;
        }
    }

    /** Their files are read again. */
    public void forget() {
        synchronized (commits) {
            loaded = null;
        }
    }

    private void checkRoomFor(String name) throws IOException {
        TableName table = context.table().name();
        if (name.isEmpty() || name.length() > MOST_NAME_CHARACTERS) {
            throw new ForebayException(
                    ErrorCode.INVALID_ARGUMENT,
                    "A savepoint's name must have from 1 to " + MOST_NAME_CHARACTERS + " characters");
        }
        if (find(name).isPresent()) {
            throw new ForebayException(
                    ErrorCode.ALREADY_EXISTS, "Table %s has a savepoint '%s' already".formatted(table, name));
        }
        if (load().size() >= MOST) {
            throw new ForebayException(
                    ErrorCode.LIMIT_EXCEEDED,
                    "Table %s has %d savepoints, which is the limit; drop one first".formatted(table, MOST));
        }
    }

    private Optional<Stored> find(String name) throws IOException {
        return load().stream().filter(stored -> stored.name().equals(name)).findFirst();
    }

    private List<Timeline.Entry> instantsAt(String commit) {
        return commits.files().savepoints().stream()
                .filter(entry -> entry.time().equals(commit))
                .toList();
    }

    private List<Stored> load() throws IOException {
        synchronized (commits) {
            if (loaded == null) {
                List<Stored> all = new ArrayList<>();
                for (String name : context.files().names(folder)) {
                    CheckedFile.read(context.files().disk(), folder.resolve(name), KIND, VERSION)
                            .ifPresent(json -> all.add(LakeJson.read(json, Stored.class)));
                }
                loaded = all;
            }
            return loaded;
        }
    }
}
