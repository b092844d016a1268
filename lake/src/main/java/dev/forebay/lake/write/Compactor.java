package dev.forebay.lake.write;

import dev.forebay.lake.DataFile;
import dev.forebay.lake.duckdb.DuckDbSession;
import dev.forebay.lake.duckdb.SqlText;
import dev.forebay.lake.layout.FileGroup;
import dev.forebay.lake.layout.InstantTimes;
import dev.forebay.lake.layout.Markers;
import dev.forebay.lake.layout.MetaColumns;
import dev.forebay.lake.layout.TableContext;
import dev.forebay.lake.merge.Changes;
import dev.forebay.lake.merge.DataFileLayout;
import dev.forebay.lake.merge.GroupReader;
import dev.forebay.lake.merge.MergeSql;
import dev.forebay.lake.storage.Envelopes;
import dev.forebay.lake.storage.ParquetCache;
import dev.forebay.lake.storage.TombstoneEnvelope;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.TableDefinition;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;

/** Writes the files of one planned compaction, a file group at a time, so that its memory is that of one merge. */
public final class Compactor {
    private final TableContext context;
    private final TableDefinition table;
    private final MergeSql merge;
    private final String instant;
    private final DuckDbSession session;

    public Compactor(TableContext context, String instant, DuckDbSession session) {
        this.context = context;
        this.instant = instant;
        this.session = session;
        table = context.table();
        merge = new MergeSql(table);
    }

    /** Writes a base file even if no row is left, since only a base file ends the slice before it. */
    public DataFile compact(FileGroup group) throws IOException, SQLException {
        FileGroup.Id id = group.id();
        String path = id.basePath(instant);
        List<FileGroup> input = List.of(group);
        try (GroupReader reader = new GroupReader(context);
                ParquetCache.Draft base = context.resources().cache().draft();
                ParquetCache.Draft tombstones = context.resources().cache().draft()) {
            Changes live = merge.liveRows(
                    reader.bases(input), List.of(reader.logs(input).orElseThrow()), reader.tombstones(input));
            Map<Column, String> meta = Map.of(
                    MetaColumns.PARTITION_PATH, SqlText.literal(id.partitionPath()),
                    MetaColumns.FILE_NAME, SqlText.literal(FileGroup.fileName(path)));
            long rows = session.writeParquet(DataFileLayout.select(table, live, meta), base.path());
            long deletes = draftTombstones(reader, group, tombstones.path());
            new Markers(context).mark(instant, path);
            long bytes = context.files().write(context.folder().root().resolve(path), Envelopes.contentOf(base.path()));
            DataFile file = new DataFile(
                    id.partitionPath(), id.fileId(), path, false, rows, deletes, bytes, table.schemaVersion());
            if (deletes > 0) {
                Path stored = context.folder().tombstonesOf(file);
                context.files().write(stored, Envelopes.wrap(new TombstoneEnvelope(), tombstones.path()));
                tombstones.keepFor(stored);
            }
            return file;
        }
    }

    /** With no ordering column any later change beats a delete, so none needs keeping. */
    private long draftTombstones(GroupReader reader, FileGroup group, Path draft) throws IOException, SQLException {
        if (table.orderingColumn().isEmpty() || !(group.hasTombstones() || group.hasLogDeletes())) {
            return 0;
        }
        Changes all = reader.everything(List.of(group)).orElseThrow();
        Changes deletes = all.deletes();
        String oldestKept =
                InstantTimes.before(InstantTimes.parse(instant), table.options().tombstoneRetention());
        Changes kept = merge.standing(deletes, merge.withKeys(all, () -> deletes.select(table.primaryKey())))
                .where(
                        SqlText.name(MetaColumns.COMMIT_TIME) + " >= " + SqlText.literal(oldestKept),
                        List.of(MetaColumns.COMMIT_TIME));
        List<Column> columns = GroupReader.tombstoneColumns(table);
        return session.writeParquet(
                "SELECT %s FROM (%s)".formatted(SqlText.names(columns), kept.select(columns)), draft);
    }
}
