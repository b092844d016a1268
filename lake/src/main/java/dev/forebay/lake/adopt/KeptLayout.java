package dev.forebay.lake.adopt;

import dev.forebay.lake.DataFile;
import dev.forebay.lake.duckdb.DuckDbSession;
import dev.forebay.lake.duckdb.SqlText;
import dev.forebay.lake.duckdb.TypeForm;
import dev.forebay.lake.layout.BucketCounts;
import dev.forebay.lake.layout.FileGroup;
import dev.forebay.lake.layout.MetaColumns;
import dev.forebay.lake.layout.TableContext;
import dev.forebay.lake.merge.Changes;
import dev.forebay.lake.merge.DataFileLayout;
import dev.forebay.lake.merge.GroupReader;
import dev.forebay.lake.storage.Envelopes;
import dev.forebay.lake.storage.ParquetCache;
import dev.forebay.model.batch.BatchStream;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.key.RecordKeys;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.TableDefinition;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.hudi.common.model.HoodieTableType;
import org.apache.hudi.common.table.HoodieTableVersion;
import org.apache.hudi.common.table.timeline.HoodieInstant;
import org.apache.hudi.common.table.timeline.HoodieTimeline;

/**
 * Finds out whether a table is laid out as Forebay's own are, so that its files can stay. A group whose files Forebay's
 * scans cannot read, such as Avro logs, is compacted into a staged base file.
 */
final class KeptLayout {
    private final Adoption adoption;
    private final TableContext context;
    private final TableDefinition table;
    private final AdoptedState state;
    private final OwnerTable owner;

    /** @param context of the upgraded table */
    KeptLayout(Adoption adoption, TableContext context, AdoptedState state, OwnerTable owner) {
        this.adoption = adoption;
        this.context = context;
        this.state = state;
        this.owner = owner;
        table = context.table();
    }

    /** Empty if the table has to be rewritten. */
    Optional<UpgradePlan.Kept> stage(Path staging) throws IOException, SQLException {
        if (!hasOurSettings() || hasReplacedBuckets()) {
            return Optional.empty();
        }
        BucketCounts buckets = new OwnerBuckets(owner)
                .counts(
                        table.options().buckets(),
                        state.slices().stream()
                                .map(slice -> slice.group().partitionPath())
                                .collect(Collectors.toSet()));
        for (Slice slice : state.slices()) {
            if (!isInPlace(slice, buckets.of(slice.group().partitionPath()))) {
                return Optional.empty();
            }
        }
        List<DataFile> files = new ArrayList<>();
        List<DataFile> merged = new ArrayList<>();
        for (Slice slice : state.slices()) {
            Optional<List<DataFile>> readable = asOurs(slice);
            if (readable.isEmpty() && !table.isKeyed()) {
                return Optional.empty();
            }
            // Files that a merged one replaces are listed too, so that cleaning removes them in its time.
            files.addAll(readable.orElseGet(() -> slice.files().all().stream()
                    .map(file -> listed(slice, file, 0, 0))
                    .toList()));
            if (readable.isEmpty()) {
                merged.add(compact(slice, staging, merged.size() + ".parquet"));
            }
        }
        return Optional.of(new UpgradePlan.Kept(files, merged, buckets));
    }

    private boolean hasOurSettings() {
        return owner.config().getTableVersion() == HoodieTableVersion.NINE
                && owner.config().getTableType()
                        == (table.isKeyed() ? HoodieTableType.MERGE_ON_READ : HoodieTableType.COPY_ON_WRITE)
                && owner.config().populateMetaFields()
                && owner.root()
                        .resolve(owner.timelineFolder())
                        .equals(context.folder().timeline())
                && state.schema().folderFields().isEmpty()
                && !state.schema().avro().contains("-millis\"")
                && table.columns().stream().allMatch(KeptLayout::isStoredAsItIs);
    }

    /** Hudi would go on ignoring such a bucket's fixed file id, and so all that we flushed into it. */
    private boolean hasReplacedBuckets() throws IOException {
        HoodieTimeline replacements = owner.client().getActiveTimeline().getCompletedReplaceTimeline();
        for (HoodieInstant instant : replacements.getInstants()) {
            if (replacements.readReplaceCommitMetadata(instant).getPartitionToReplaceFileIds().values().stream()
                    .flatMap(List::stream)
                    .anyMatch(fileId -> new FileGroup.Id("", fileId).namesBucket())) {
                return true;
            }
        }
        return false;
    }

    private static boolean isStoredAsItIs(Column column) {
        return column.lakeName().equals(column.name())
                && TypeForm.STORED.nameOf(column.type()).equals(TypeForm.SQL.nameOf(column.type()));
    }

    /** Whether every row is in the partition and the bucket, and has the record key, that Forebay would give it. */
    private boolean isInPlace(Slice slice, int buckets) {
        FileGroup.Id group = slice.group();
        if (table.isKeyed()
                && (buckets % table.shards() != 0
                        || IntStream.range(0, buckets)
                                .noneMatch(bucket -> FileGroup.Id.ofBucket(group.partitionPath(), bucket)
                                        .equals(group)))) {
            return false;
        }
        List<Column> columns = Changes.including(
                List.of(MetaColumns.RECORD_KEY), Changes.including(table.primaryKey(), table.partitionColumns()));
        RowPlaces places = new RowPlaces(table, columns);
        try (BatchStream rows = SliceStream.of(adoption, table, state, slice, columns);
                VarCharVector spelled =
                        new VarCharVector("key", adoption.resources().allocator())) {
            while (rows.next()) {
                VectorSchemaRoot batch = rows.batch();
                if (IntStream.range(0, batch.getRowCount())
                        .anyMatch(row -> !places.partition(batch, row).path().equals(group.partitionPath()))) {
                    return false;
                }
                if (table.isKeyed()) {
                    places.spellKeys(batch, spelled);
                    VarCharVector stored = (VarCharVector) batch.getVector(0);
                    int[] hashes = places.hashes(batch);
                    if (IntStream.range(0, hashes.length)
                            .anyMatch(row -> RecordKeys.bucketOf(hashes[row], buckets) != group.bucket()
                                    || !Arrays.equals(stored.get(row), spelled.get(row)))) {
                        return false;
                    }
                }
            }
        }
        return true;
    }

    /** Empty unless Forebay's own scans read each of its files right. */
    private Optional<List<DataFile>> asOurs(Slice slice) throws IOException, SQLException {
        List<DataFile> files = new ArrayList<>();
        try (SliceReader reader = new SliceReader(adoption, state.schema(), state.shapes());
                GroupReader logs = new GroupReader(context);
                DuckDbSession session = adoption.resources().duckDb().session(List.of())) {
            SliceFiles.OwnerFile base = slice.files().base();
            if (base != null) {
                String rows = "SELECT * FROM " + SqlText.readParquet(reader.readable(base));
                if (!SliceReader.hasPresentNames(base, state.schema()) || !hasOurColumns(session, rows, base, reader)) {
                    return Optional.empty();
                }
                files.add(listed(slice, base, session.number("SELECT count(*) FROM (" + rows + ")"), 0));
            }
            for (SliceFiles.OwnerFile log : slice.files().logs()) {
                Optional<String> rows = rowsOfOurLog(logs, listed(slice, log, 0, 0), slice.group());
                if (rows.isEmpty()) {
                    return Optional.empty();
                }
                String count = "SELECT count(*) FROM (" + rows.get() + ")";
                files.add(listed(
                        slice, log, session.number(count), session.number(count + " WHERE " + MetaColumns.DELETED)));
            }
        }
        return Optional.of(files);
    }

    /** A file that is named as ours is read with no casts, and must have every column. */
    private boolean hasOurColumns(DuckDbSession session, String rows, SliceFiles.OwnerFile base, SliceReader reader)
            throws IOException, SQLException {
        Map<String, String> stored = SliceSurvey.columnsOf(session, rows);
        Map<String, String> wanted = SliceSurvey.columnsOf(session, reader.rows(List.of(), table.columns()));
        return base.path().contains("_0-0-0_")
                ? stored.entrySet().containsAll(wanted.entrySet())
                : SliceSurvey.nestAsIn(table, stored);
    }

    /** Ours is one Parquet block with this table's very schema, and is refused as damaged if it is anything else. */
    private static Optional<String> rowsOfOurLog(GroupReader logs, DataFile log, FileGroup.Id group)
            throws IOException {
        try {
            return log.path().endsWith("_0-0-0")
                    ? logs.logs(List.of(FileGroup.empty(group).plusLog(log))).map(changes -> changes.select(List.of()))
                    : Optional.empty();
        } catch (ForebayException failure) {
            if (failure.code() != ErrorCode.CORRUPT_DATA) {
                throw failure;
            }
            return Optional.empty();
        }
    }

    private DataFile compact(Slice slice, Path staging, String name) throws IOException, SQLException {
        try (SliceReader reader = new SliceReader(adoption, state.schema(), state.shapes());
                ParquetCache.Draft draft = adoption.resources().cache().draft()) {
            String source =
                    "(" + reader.rows(List.of(slice), Changes.including(MetaColumns.LEADING, table.columns())) + ")";
            String query = DataFileLayout.select(table, Changes.from(source, SqlText::name, "false", "0"), Map.of());
            long rows = adoption.resources()
                    .compactionDuckDb()
                    .repeatUntilItFits(table.columns(), session -> session.writeParquet(query, draft.path()));
            long bytes = adoption.files().write(staging.resolve(name), Envelopes.contentOf(draft.path()));
            return new DataFile(
                    slice.group().partitionPath(),
                    slice.group().fileId(),
                    name,
                    false,
                    rows,
                    0,
                    bytes,
                    table.schemaVersion());
        }
    }

    private DataFile listed(Slice slice, SliceFiles.OwnerFile file, long rows, long deletes) {
        boolean isLog = !file.equals(slice.files().base());
        return new DataFile(
                slice.group().partitionPath(),
                slice.group().fileId(),
                file.path(),
                isLog,
                rows,
                deletes,
                file.bytes(),
                table.schemaVersion());
    }
}
