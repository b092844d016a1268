package dev.forebay.lake.outside;

import dev.forebay.disk.FileStatus;
import dev.forebay.lake.DataFile;
import dev.forebay.lake.FileChange;
import dev.forebay.lake.LakeEdit;
import dev.forebay.lake.LakeSnapshot;
import dev.forebay.lake.duckdb.SqlText;
import dev.forebay.lake.layout.TableContext;
import dev.forebay.lake.merge.Changes;
import dev.forebay.lake.storage.ParquetCache;
import dev.forebay.model.table.TableDefinition;
import java.io.DataInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.ToIntFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hudi.common.table.log.block.HoodieLogBlock.HeaderMetadataType;

/** Reads what another writer committed to a keyed table, and leaves one change for each key. */
final class KeyedIntake {
    private static final Pattern BUCKET_ID = Pattern.compile("(\\d{8})-0000-0000-0000-000000000000-0");

    private final Intake intake;
    private final TableDefinition table;
    private final LakeSnapshot snapshot;
    private final CommitContents contents;
    private final WrittenColumns written;
    private final RowTable rows;
    private final HeldRows held;

    KeyedIntake(Intake intake, LakeSnapshot snapshot, CommitContents contents, WrittenColumns written)
            throws SQLException {
        this.intake = intake;
        this.snapshot = snapshot;
        this.contents = contents;
        this.written = written;
        table = intake.table();
        rows = new RowTable(intake, "incoming");
        held = new HeldRows(intake, snapshot, rows);
    }

    /** -1 for a file id that is no bucket's. */
    static int bucketOf(DataFile file) {
        Matcher id = BUCKET_ID.matcher(file.fileId());
        return id.matches() ? Integer.parseInt(id.group(1)) : -1;
    }

    /** @param snapshotIsBehind whether it lacks the rows of an earlier outside commit. If they are needed, gives empty. */
    Optional<FileChange> read(ToIntFunction<String> buckets, boolean snapshotIsBehind)
            throws IOException, SQLException {
        if (contents.rearranges()) {
            intake.findings()
                    .add(
                            ("It is a table service (%s), which Forebay runs itself. No row changed, and Forebay goes on with its"
                                            + " own files. Turn the other writer's table services off")
                                    .formatted(contents.operation().toLowerCase(Locale.ROOT)));
            return Optional.of(change(Set.of()));
        }
        for (DataFile file : contents.files()) {
            checkPlace(file);
            intake.tryToRead(file, () -> readFile(file));
        }
        if (held.areNeeded() && snapshotIsBehind) {
            return Optional.empty();
        }
        held.completePartialRows();
        new RowChecks(intake, rows).run(buckets);
        keepWinners();
        Set<String> forgotten = new TreeSet<>(contents.replaced().keySet());
        return Optional.of(change(forgotten));
    }

    private FileChange change(Set<String> forgotten) {
        LakeEdit edit = new LakeEdit(
                0, forgotten, List.of(), contents.files(), intake.commit().instant());
        String changes = "SELECT %s FROM %s".formatted(Changes.outputs(table.columns()), rows.name());
        return new OutsideChange(
                intake,
                edit,
                forgotten.isEmpty() ? null : snapshot.removePartitions(forgotten),
                List.of(),
                List.of(changes));
    }

    private void checkPlace(DataFile file) {
        if (bucketOf(file) < 0 && contents.replaced().isEmpty()) {
            intake.findings()
                    .add(
                            ("The file id %s is not that of a bucket. Its rows were taken in, and are written again in the right"
                                            + " place. Do not override the table's index settings")
                                    .formatted(file.fileId()));
        } else if (!file.isLog() && contents.replaced().isEmpty()) {
            intake.findings()
                    .add(
                            ("The base file %s hides its bucket's other rows from stock readers until Forebay has compacted the"
                                            + " table. Its rows were taken in")
                                    .formatted(file.path()));
        }
    }

    private void readFile(DataFile file) throws IOException, SQLException, Unreadable {
        if (!file.isLog()) {
            rows.addBaseFile(file, source -> sqlOf(file, source));
            return;
        }
        TableContext context = intake.context();
        Path path = context.folder().of(file);
        long size =
                context.files().status(path).map(FileStatus::bytes).orElseThrow(() -> new Unreadable("it is missing"));
        try (LogFile log = new LogFile(context.files().disk().openToRead(path), size)) {
            for (Optional<LogFile.Block> next = log.next(); next.isPresent(); next = log.next()) {
                LogFile.Block block = next.get();
                if (block.header(HeaderMetadataType.INSTANT_TIME)
                                .equals(intake.commit().instant())
                        && block.bytes() > 0) {
                    intake.tryToRead(file, () -> readBlock(file, log, block));
                }
            }
            // What is torn past the committed length comes from an attempt that failed, and holds nothing of the
            // commit.
            if (size - log.skippedBytes() < file.bytes()) {
                throw new Unreadable(
                        "only %d of its %d bytes are whole blocks".formatted(size - log.skippedBytes(), file.bytes()));
            }
        }
    }

    private void readBlock(DataFile file, LogFile log, LogFile.Block block)
            throws IOException, SQLException, Unreadable {
        boolean partial = Boolean.parseBoolean(block.header(HeaderMetadataType.IS_PARTIAL));
        try (DataInputStream content = log.content(block)) {
            switch (block.type()) {
                case PARQUET_DATA_BLOCK -> {
                    try (ParquetCache.Draft copy =
                            intake.context().resources().cache().draft()) {
                        Files.copy(content, copy.path());
                        add(file, Source.ofParquet(intake.session(), copy.path()), partial);
                    }
                }
                case AVRO_DATA_BLOCK ->
                    add(
                            file,
                            AvroBlock.open(content, block.header(HeaderMetadataType.SCHEMA), intake.allocator()),
                            partial);
                case DELETE_BLOCK -> add(file, new DeleteBlock(content, table, intake.allocator()), false);
                case CDC_DATA_BLOCK -> {
                    // It only repeats what the other blocks hold.
                }
                default -> throw new Unreadable("it holds a " + block.type() + ", which Forebay does not read");
            }
        }
    }

    private void add(DataFile file, DecodedBlock block, boolean partial) throws IOException, SQLException, Unreadable {
        try (block) {
            try {
                add(file, block.register(intake.session()), partial);
            } catch (SQLException failure) {
                block.checkComplete();
                throw failure;
            }
            block.checkComplete();
        }
    }

    private void add(DataFile file, Source source, boolean partial) throws SQLException {
        SourceSql sql = sqlOf(file, source);
        long before = rows.added();
        rows.add(file, sql);
        if (partial) {
            held.notePartial(before + 1, rows.added(), sql.missing());
        }
    }

    private SourceSql sqlOf(DataFile file, Source source) {
        return new SourceSql(table, source, written, column -> held.partitionText(column, file.partitionPath()));
    }

    /** The merge rule, where a delete with no ordering value beats all. Only keys and ordering values are sorted. */
    private void keepWinners() throws SQLException {
        String ordering = table.orderingColumn()
                .map(column -> SqlText.name(column) + " DESC NULLS FIRST, ")
                .orElse("");
        rows.delete(
                "%1$s IN (SELECT %1$s FROM %2$s QUALIFY row_number() OVER (PARTITION BY %3$s ORDER BY %4$s%1$s DESC) > 1)"
                        .formatted(RowTable.SEQUENCE, rows.name(), SqlText.names(table.mergeKey()), ordering));
    }
}
