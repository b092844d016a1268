package dev.forebay.lake.outside;

import dev.forebay.lake.DataFile;
import dev.forebay.lake.FileChange;
import dev.forebay.lake.LakeEdit;
import dev.forebay.lake.LakeScan;
import dev.forebay.lake.LakeSnapshot;
import dev.forebay.lake.duckdb.SqlText;
import dev.forebay.lake.layout.FileGroup;
import dev.forebay.lake.layout.MetaColumns;
import dev.forebay.lake.layout.PartitionPaths;
import dev.forebay.lake.merge.Changes;
import dev.forebay.lake.merge.GroupReader;
import dev.forebay.lake.merge.RowIds;
import dev.forebay.model.batch.ArrowSchemas;
import dev.forebay.model.batch.BatchStream;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.TableDefinition;
import java.io.IOException;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads what another writer committed to an append table. Its changes are the difference between the files that it wrote
 * and those that it replaced. Its files join the table as they are, unless one breaks a rule or builds on a file that we
 * have replaced since. Then they are all retired, and files of ours take their place.
 */
final class AppendIntake {
    private final Intake intake;
    private final TableDefinition table;
    private final LakeSnapshot snapshot;
    private final CommitContents contents;
    private final WrittenColumns written;
    private final Map<FileGroup.Id, DataFile> live = new HashMap<>();
    private final RowTable before;
    private final RowTable after;

    /** What the commit replaced: files of the snapshot, and those that have left it. */
    private final Set<DataFile> superseded = new LinkedHashSet<>();

    private final Set<DataFile> stale = new HashSet<>();
    private boolean allRead = true;
    private boolean scansCanRead = true;

    AppendIntake(Intake intake, LakeSnapshot snapshot, CommitContents contents, WrittenColumns written)
            throws SQLException {
        this.intake = intake;
        this.snapshot = snapshot;
        this.contents = contents;
        this.written = written;
        table = intake.table();
        snapshot.files().forEach(file -> live.put(FileGroup.Id.of(file), file));
        before = new RowTable(intake, "rows_before");
        after = new RowTable(intake, "rows_after");
    }

    FileChange read() throws IOException, SQLException {
        for (CommitContents.Written file : contents.written()) {
            readWritten(file);
        }
        if (contents.rearranges() && !allRead) {
            after.delete("true");
        } else {
            for (Map.Entry<String, List<String>> partition : contents.replaced().entrySet()) {
                for (String fileId : partition.getValue()) {
                    readReplaced(new FileGroup.Id(partition.getKey(), fileId), null);
                }
            }
        }
        new RowChecks(intake, after).run(partition -> 1);
        String gone = difference(before, after, "gone");
        String come = difference(after, before, "come");
        // Scans take a file with our write token to have exactly our columns and types.
        scansCanRead &= contents.files().stream().noneMatch(FileGroup::bearsOurToken);
        if (intake.findings().isEmpty() && stale.isEmpty() && scansCanRead) {
            List<DataFile> added =
                    contents.files().stream().map(this::withVersion).toList();
            return change(List.copyOf(superseded), added, null, gone, come);
        }
        return applyAgain(gone, come);
    }

    private void readWritten(CommitContents.Written version) throws IOException, SQLException {
        DataFile file = version.file();
        FileGroup.Id id = FileGroup.Id.of(file);
        boolean rewrites = version.previous() != null || live.containsKey(id);
        if (!intake.tryToRead(file, () -> after.addBaseFile(file, source -> sqlOf(file, source, written)))) {
            allRead = false;
            // The group is retired with the file, so the rows that it had before must move.
            DataFile kept = live.get(id);
            if (kept != null && readReplaced(id, null)) {
                intake.tryToRead(
                        kept, () -> after.addBaseFile(kept, source -> sqlOf(kept, source, columnsOf(kept, source))));
            }
        } else if (rewrites && !readReplaced(id, version.previous())) {
            after.delete(after.inFiles(file::equals));
        }
    }

    /** Reads the version of a group that the other writer saw: that of {@code instant}, or else the last before its own. */
    private boolean readReplaced(FileGroup.Id id, @Nullable String instant) throws IOException, SQLException {
        DataFile current = live.get(id);
        Optional<DataFile> seen = current != null ? Optional.of(current) : onStorage(id, instant);
        if (seen.isEmpty()) {
            intake.findings()
                    .add(
                            "It changes the file group %s, which had been replaced and cleaned. Those changes were left out; make them again"
                                    .formatted(PartitionPaths.join(id.partitionPath(), id.fileId())));
            return false;
        }
        DataFile file = seen.get();
        if (current != null && instant != null && !current.path().endsWith("_" + instant + ".parquet")) {
            intake.findings()
                    .add("It rewrote the file group %s without seeing its last version, whose changes are undone"
                            .formatted(PartitionPaths.join(id.partitionPath(), id.fileId())));
        }
        (current != null ? superseded : stale).add(file);
        return intake.tryToRead(
                file, () -> before.addBaseFile(file, source -> sqlOf(file, source, columnsOf(file, source))));
    }

    private Optional<DataFile> onStorage(FileGroup.Id id, @Nullable String instant) throws IOException {
        Pattern name = Pattern.compile(Pattern.quote(id.fileId()) + "_[^_]*_(\\d+)\\.parquet");
        NavigableMap<String, String> versions = new TreeMap<>();
        for (String candidate :
                intake.context().files().names(intake.context().folder().root().resolve(id.partitionPath()))) {
            Matcher parts = name.matcher(candidate);
            if (parts.matches()) {
                versions.put(parts.group(1), candidate);
            }
        }
        return Optional.ofNullable(
                        instant != null
                                ? instant
                                : versions.lowerKey(intake.commit().instant()))
                .map(versions::get)
                .map(found -> new DataFile(
                        id.partitionPath(),
                        id.fileId(),
                        PartitionPaths.join(id.partitionPath(), found),
                        false,
                        0,
                        0,
                        0,
                        0));
    }

    /** A row that a rewrite only copied keeps its record key and its commit time. */
    private String difference(RowTable own, RowTable other, String name) throws SQLException {
        if (own.added() == 0 || other.added() == 0) {
            return own.name();
        }
        intake.session()
                .execute("CREATE TEMPORARY TABLE %1$s AS SELECT %2$s FROM %3$s EXCEPT ALL SELECT %2$s FROM %4$s"
                        .formatted(name, identity(), own.name(), other.name()));
        return name;
    }

    private FileChange applyAgain(String gone, String come) throws IOException, SQLException {
        String key = RowTable.RECORD_KEY;
        String staleKeys = "SELECT %s FROM %s WHERE %s".formatted(key, before.name(), before.inFiles(stale::contains));
        long moved = findMoved("SELECT %s FROM %s INTERSECT %s".formatted(key, gone, staleKeys));
        String elsewhere = "coalesce(%s IN (%s), false)".formatted(key, staleKeys);
        String wanted = "(NOT %s OR %s IN (SELECT record_key FROM moved))".formatted(elsewhere, key);
        List<DataFile> staged = new Restaging(intake).stage("(FROM %s WHERE %s)".formatted(after.name(), wanted));
        List<DataFile> removed =
                Stream.concat(superseded.stream(), contents.files().stream()).toList();
        FileChange removal = null;
        if (moved > 0) {
            try (BatchStream ids = intake.query(
                    "SELECT id FROM moved",
                    ArrowSchemas.of(List.of(LakeScan.ROW_ID)).getFields())) {
                removal = snapshot.removeRows(ids);
            }
        }
        return change(
                removed,
                staged,
                removal,
                "(FROM %s WHERE NOT %s)".formatted(gone, elsewhere),
                "(FROM %s WHERE %s)".formatted(come, wanted));
    }

    /** Lists in the table {@code moved} where the rows with these record keys are now, if they are still there. */
    private long findMoved(String keys) throws IOException, SQLException {
        intake.session().execute("CREATE TEMPORARY TABLE moved (id VARCHAR, record_key VARCHAR)");
        if (stale.isEmpty()) {
            return 0;
        }
        List<DataFile> candidates = snapshot.files().stream()
                .filter(file -> !superseded.contains(file))
                .toList();
        try (GroupReader reader = new GroupReader(intake.context())) {
            Optional<Changes> rows = reader.baseFiles(candidates);
            if (rows.isEmpty()) {
                return 0;
            }
            List<Column> columns = List.of(RowIds.ID, MetaColumns.RECORD_KEY);
            return intake.session()
                    .execute("INSERT INTO moved SELECT %s FROM (%s) WHERE %s IN (%s)"
                            .formatted(SqlText.names(columns), rows.get().select(columns), RowTable.RECORD_KEY, keys));
        }
    }

    private FileChange change(
            List<DataFile> removed, List<DataFile> added, @Nullable FileChange removal, String gone, String come) {
        LakeEdit edit =
                new LakeEdit(0, Set.of(), removed, added, intake.commit().instant());
        return new OutsideChange(intake, edit, removal, List.of(changes(gone, true), changes(come, false)), List.of());
    }

    /** Our record keys start with their shard, and a rewrite keeps them, so all of a row's changes stay in order. */
    private String changes(String relation, boolean deleted) {
        return "SELECT %s, %s, %s FROM %s"
                .formatted(SqlText.names(table.columns()), deleted, RowIds.shardSql(table), relation);
    }

    private String identity() {
        return String.join(", ", SqlText.names(table.columns()), RowTable.RECORD_KEY, RowTable.COMMIT_TIME);
    }

    private SourceSql sqlOf(DataFile file, Source source, WrittenColumns columns) {
        if (file.schemaVersion() == 0 && source.find(RowTable.RECORD_KEY).isEmpty()) {
            intake.findings().add("The file %s has no record keys. Its rows were taken in".formatted(file.path()));
        }
        if (source.hasTwoLevelLists()
                && columns.columns().stream().map(Column::type).anyMatch(TwoLevelLists::misread)) {
            scansCanRead = false;
        }
        return new SourceSql(
                table, source, columns, column -> new KeyTexts(table).inFolder(column, file.partitionPath()));
    }

    private WrittenColumns columnsOf(DataFile file, Source source) {
        return file.schemaVersion() > 0
                ? WrittenColumns.at(table, file.schemaVersion())
                : WrittenColumns.of(table, written.version(), source.names());
    }

    private DataFile withVersion(DataFile file) {
        return new DataFile(
                file.partitionPath(),
                file.fileId(),
                file.path(),
                false,
                after.addedFrom(file),
                0,
                file.bytes(),
                written.version());
    }
}
