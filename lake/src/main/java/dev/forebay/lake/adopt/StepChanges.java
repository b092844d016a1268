package dev.forebay.lake.adopt;

import static java.util.Objects.requireNonNull;

import dev.forebay.lake.FileChange;
import dev.forebay.lake.LakeEdit;
import dev.forebay.lake.duckdb.DuckDbSession;
import dev.forebay.lake.layout.FileGroup;
import dev.forebay.lake.layout.MetaColumns;
import dev.forebay.lake.merge.ChangeStream;
import dev.forebay.lake.merge.Changes;
import dev.forebay.model.batch.BatchStream;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.TableDefinition;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.arrow.memory.BufferAllocator;
import org.jspecify.annotations.Nullable;

/** The rows that tell of one step: the difference between the slices that go and those that come. */
final class StepChanges implements FileChange {
    private final Adoption adoption;
    private final TableDefinition table;
    private final SliceReader reader;
    private final List<Column> identity;
    private final List<Changes> parts = new ArrayList<>();
    private @Nullable LakeEdit edit;

    private StepChanges(Adoption adoption, TableDefinition table, AdoptedState next) {
        this.adoption = adoption;
        this.table = table;
        reader = new SliceReader(adoption, next.schema(), next.shapes());
        identity = SliceSurvey.identity(table);
    }

    /** Stores {@code next}, so that the edit need only name it. */
    static StepChanges of(Adoption adoption, TableDefinition table, Step step, AdoptedState next)
            throws IOException, SQLException {
        StepChanges changes = new StepChanges(adoption, table, next);
        try {
            Map<FileGroup.Id, Slice> slices = next.byGroup();
            List<Slice> after = step.after().stream()
                    .map(files -> requireNonNull(slices.get(files.group())))
                    .toList();
            List<Slice> gone = changes.unreadable(step);
            long untold = 0;
            if (table.isKeyed()) {
                changes.compareByKey(
                        step.before(), after, gone.isEmpty(), next.schema().wholeRows());
            } else {
                untold = changes.compareWholeRows(step.before(), after, gone);
            }
            AdoptedState state = untold == 0
                    ? next
                    : next.plusUntold(untold, adoption.resources().clock().instant());
            changes.edit = AdoptedStates.editFor(adoption.states().write(state), step.instant());
            return changes;
        } catch (IOException | SQLException | RuntimeException failure) {
            changes.close();
            throw failure;
        }
    }

    @Override
    public LakeEdit edit() {
        return requireNonNull(edit);
    }

    @Override
    public BatchStream settled(BufferAllocator allocator) {
        ChangeStream stream = adoption.newStream(table, table.columns(), allocator);
        parts.forEach(part -> stream.add((files, session) -> Optional.of(part)));
        return stream;
    }

    @Override
    public BatchStream toFlush(BufferAllocator allocator) {
        return adoption.newStream(table, table.columns(), allocator);
    }

    @Override
    public void close() {
        reader.close();
    }

    private List<Slice> unreadable(Step step) throws IOException {
        List<Slice> gone = new ArrayList<>();
        for (Slice slice : step.before()) {
            if ((step.afterRollback() && !slice.files().logs().isEmpty()) || !adoption.holds(slice.files())) {
                gone.add(slice);
            }
        }
        return gone;
    }

    /** A row is told if its commit time or its values have changed. Without the old rows, only the former is known. */
    private void compareByKey(List<Slice> before, List<Slice> after, boolean hasOldRows, boolean wholeRows)
            throws IOException {
        List<Column> key = table.primaryKey();
        String deleted = lacking(reader.keys(before, key), reader.keys(after, key), names(key));
        parts.add(SliceStream.changes("SELECT DISTINCT * FROM (" + deleted + ")", key, true));

        List<Column> all = Changes.including(table.columns(), identity);
        String changed = reader.rows(after, all);
        if (hasOldRows) {
            String hashed = "SELECT %s, hash(%s) AS _forebay_hash FROM (%s)";
            String values = SliceReader.names(table.columns());
            changed = lacking(
                    hashed.formatted("*", values, changed),
                    hashed.formatted(SliceReader.names(identity), values, reader.rows(before, all)),
                    Stream.concat(names(identity).stream(), Stream.of("_forebay_hash"))
                            .toList());
        } else if (wholeRows) {
            String dated = "SELECT * FROM (%s) WHERE %s <> ''"
                    .formatted(reader.keys(before, identity), SliceReader.name(MetaColumns.COMMIT_TIME));
            changed = lacking(changed, dated, names(identity));
        }
        addWholeRows(false, eachKeyOnce(table, changed));
    }

    /** Gives the number of removed rows whose values are no longer known. */
    private long compareWholeRows(List<Slice> before, List<Slice> after, List<Slice> gone)
            throws IOException, SQLException {
        if (gone.isEmpty()) {
            String oldRows = reader.rows(before, table.columns());
            String newRows = reader.rows(after, table.columns());
            addWholeRows(true, "(%s) EXCEPT ALL (%s)".formatted(oldRows, newRows));
            addWholeRows(false, before.isEmpty() ? newRows : "(%s) EXCEPT ALL (%s)".formatted(newRows, oldRows));
            return 0;
        }
        List<Column> all = Changes.including(table.columns(), identity);
        Set<Slice> unreadable = Set.copyOf(gone);
        List<Slice> readable =
                before.stream().filter(slice -> !unreadable.contains(slice)).toList();
        String newKeys = reader.keys(after, identity);
        addWholeRows(true, lacking(reader.rows(readable, all), newKeys, names(identity)));
        addWholeRows(false, lacking(reader.rows(after, all), reader.keys(before, identity), names(identity)));
        try (DuckDbSession session = adoption.resources().compactionDuckDb().session(identity)) {
            return session.number("SELECT count(*) FROM (%s)"
                    .formatted(lacking(reader.keys(gone, identity), newKeys, names(identity))));
        }
    }

    /** Hudi's plain inserts can repeat a key. Of such rows this keeps the last that was written. */
    static String eachKeyOnce(TableDefinition table, String rows) {
        return "SELECT * FROM (%s) QUALIFY row_number() OVER (PARTITION BY %s ORDER BY %s DESC) = 1"
                .formatted(rows, SliceReader.names(table.primaryKey()), SliceReader.name(MetaColumns.COMMIT_TIME));
    }

    private void addWholeRows(boolean deleted, String query) {
        parts.add(SliceStream.changes(query, table.columns(), deleted));
    }

    /** The rows of {@code own} that have no equal in {@code other}, by these columns. */
    private static String lacking(String own, String other, List<String> columns) {
        String equal = columns.stream()
                .map("own.%1$s IS NOT DISTINCT FROM other.%1$s"::formatted)
                .collect(Collectors.joining(" AND "));
        return "SELECT * FROM (%s) AS own ANTI JOIN (%s) AS other ON %s".formatted(own, other, equal);
    }

    private static List<String> names(List<Column> columns) {
        return columns.stream().map(SliceReader::name).toList();
    }
}
