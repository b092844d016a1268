package dev.forebay.lake.adopt;

import dev.forebay.lake.FileChange;
import dev.forebay.lake.layout.LakeResources;
import dev.forebay.lake.layout.TableContext;
import dev.forebay.lake.merge.ChangeStream;
import dev.forebay.lake.storage.DurableFiles;
import dev.forebay.lake.storage.HadoopSettings;
import dev.forebay.lake.storage.StorageSettings;
import dev.forebay.lake.storage.TableGate;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.Position;
import dev.forebay.model.table.TableDefinition;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.hadoop.conf.Configuration;
import org.jspecify.annotations.Nullable;

/** One adopted table: the owner's folder, which is only read, and our states of it. All its versions share this. */
final class Adoption {
    private static final int MOST_LISTINGS = 5;

    private final TableContext context;
    private final AdoptedStates states;
    private final StorageSettings settings;
    private final Path spillFolder;
    private @Nullable Configuration hadoop;
    private volatile @Nullable Boolean upgrading;

    Adoption(TableContext context, Path stateFolder, StorageSettings settings, Path spillFolder) {
        this.context = context;
        this.settings = settings;
        this.spillFolder = spillFolder;
        states = new AdoptedStates(context.resources(), stateFolder);
    }

    Path root() {
        return context.folder().root();
    }

    TableGate gate() {
        return context.gate();
    }

    LakeResources resources() {
        return context.resources();
    }

    DurableFiles files() {
        return context.files();
    }

    AdoptedStates states() {
        return states;
    }

    ChangeStream newStream(TableDefinition table, List<Column> columns, BufferAllocator allocator) {
        return new ChangeStream(context.with(table), resources().compactionDuckDb(), columns, allocator);
    }

    Path spillFolder() {
        return spillFolder;
    }

    OwnerTable openOwner() {
        return new OwnerTable(hadoop(), root());
    }

    OwnerTimeline timeline() {
        return new OwnerTimeline(openOwner());
    }

    /** Reads the whole table into its first state. */
    void start(TableDefinition table) throws IOException, SQLException {
        Listed listed = list(timeline -> Optional.of(Step.toLatest("", timeline, List.of(), false)))
                .orElseThrow();
        if (!new OwnerColumns(listed.schema()).follow(table).equals(table)) {
            throw new ForebayException(
                    ErrorCode.CONFLICT, "The columns of " + root() + " changed while it was being adopted; try again");
        }
        AdoptedState first =
                new SliceSurvey(this, table, listed.schema()).take(listed.step(), AdoptedState.empty(listed.schema()));
        states.recordFlush(new AdoptedStates.Flushed(
                states.write(first), 0, Position.origin(table).toString()));
    }

    /** Empty, too, while the owner has columns that {@code table} lacks: changes told without them would be wrong. */
    Optional<FileChange> next(TableDefinition table, AdoptedState state) throws IOException, SQLException {
        Optional<Listed> listed = isUpgrading() ? Optional.empty() : list(timeline -> Step.next(timeline, state));
        if (listed.isEmpty()
                || !new OwnerColumns(listed.get().schema()).follow(table).equals(table)) {
            return Optional.empty();
        }
        Step step = listed.get().step();
        SliceSurvey survey = new SliceSurvey(this, table, listed.get().schema());
        try {
            return Optional.of(StepChanges.of(this, table, step, survey.take(step, state)));
        } catch (IOException | SQLException | RuntimeException failure) {
            // The step will be tried again and again.
            states.discard(survey.keyFiles());
            throw failure;
        }
    }

    boolean holds(SliceFiles slice) throws IOException {
        for (SliceFiles.OwnerFile file : slice.all()) {
            if (files().status(root().resolve(file.path())).isEmpty()) {
                return false;
            }
        }
        return true;
    }

    /** While this holds, the folder is between two layouts. */
    boolean isUpgrading() throws IOException {
        Boolean known = upgrading;
        return known != null ? known : loadUpgrading();
    }

    synchronized void setUpgrading(boolean now) {
        upgrading = now;
    }

    /** As {@link TableGate#call}. Hudi's failures are unchecked, and say most in their innermost cause. */
    <T> T call(String doing, TableGate.Work<T> work) {
        return gate().call(doing, () -> {
            try {
                return work.run();
            } catch (ForebayException failure) {
                throw failure;
            } catch (NoSuchFileException cleaned) {
                throw new ForebayException(
                        ErrorCode.UNAVAILABLE,
                        "Could not %s table %s: %s is gone, and Forebay has yet to catch up with the table's owner. CALL sync, and try again"
                                .formatted(doing, context.table().name(), cleaned.getFile()),
                        cleaned);
            } catch (RuntimeException failure) {
                throw new IOException(innermost(failure), failure);
            }
        });
    }

    static String innermost(Throwable failure) {
        Throwable cause = failure.getCause();
        return cause != null ? innermost(cause) : failure.toString();
    }

    private synchronized Configuration hadoop() {
        if (hadoop == null) {
            hadoop = HadoopSettings.of(settings);
        }
        return hadoop;
    }

    private synchronized boolean loadUpgrading() throws IOException {
        if (upgrading == null) {
            upgrading = files().status(states.pathOf(Upgrade.PLAN)).isPresent();
        }
        return upgrading;
    }

    private record Listed(Step step, OwnerSchema schema) {}

    private interface Lister {
        Optional<Step> list(OwnerTimeline timeline) throws IOException;
    }

    /** A cleaning that was planned after the timeline was read can take files from under the listing. */
    private Optional<Listed> list(Lister lister) throws IOException {
        OwnerTimeline timeline = timeline();
        for (int attempt = 0; attempt < MOST_LISTINGS; attempt++) {
            Optional<Step> step = lister.list(timeline);
            if (step.isEmpty()) {
                return Optional.empty();
            }
            OwnerTimeline later = timeline();
            if (later.lastClean().equals(timeline.lastClean())) {
                return Optional.of(new Listed(step.get(), timeline.table().schema()));
            }
            timeline = later;
        }
        throw new IOException("Its owner cleaned it during each of " + MOST_LISTINGS + " listings");
    }
}
