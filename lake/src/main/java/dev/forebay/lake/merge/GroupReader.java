package dev.forebay.lake.merge;

import static java.util.Objects.requireNonNull;

import dev.forebay.lake.DataFile;
import dev.forebay.lake.duckdb.SqlText;
import dev.forebay.lake.duckdb.TypeForm;
import dev.forebay.lake.layout.AvroSchemas;
import dev.forebay.lake.layout.FileGroup;
import dev.forebay.lake.layout.MetaColumns;
import dev.forebay.lake.layout.TableContext;
import dev.forebay.lake.storage.Envelope;
import dev.forebay.lake.storage.Envelopes;
import dev.forebay.lake.storage.LogBlockEnvelope;
import dev.forebay.lake.storage.ParquetCache;
import dev.forebay.lake.storage.TombstoneEnvelope;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.TableDefinition;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Makes the files of some file groups readable by DuckDB, until it is closed. Empty means no such file. */
public final class GroupReader implements AutoCloseable {
    private static final String BASE_SEQUENCE = "CAST(-4000000002 AS BIGINT)";
    private static final String TOMBSTONE_SEQUENCE = "CAST(-4000000001 AS BIGINT)";
    private static final String FIRST_LOG_SEQUENCE = "-4000000000";

    private final TableContext context;
    private final ParquetCache.Lease lease;
    private @Nullable String blockSchema;

    public GroupReader(TableContext context) {
        this.context = context;
        lease = context.resources().cache().lease();
    }

    public Optional<Changes> bases(List<FileGroup> groups) {
        List<Path> files = groups.stream()
                .flatMap(group -> Stream.ofNullable(group.base()))
                .filter(base -> base.rows() > 0)
                .map(context.folder()::of)
                .toList();
        return unlessEmpty(
                files, () -> Changes.from(SqlText.readParquet(files, ""), SqlText::name, "false", BASE_SEQUENCE));
    }

    public Optional<Changes> logs(List<FileGroup> groups) throws IOException {
        List<Path> copies = new ArrayList<>();
        for (FileGroup group : groups) {
            for (DataFile log : group.logs()) {
                copies.add(copyOf(context.folder().of(log), () -> envelopeOf(log)));
            }
        }
        return unlessEmpty(copies, () -> inOrder(copies));
    }

    /** Their rows have NULL for all but the deciding columns and the commit time. */
    public Optional<Changes> tombstones(List<FileGroup> groups) throws IOException {
        List<Path> copies = new ArrayList<>();
        for (FileGroup group : groups) {
            if (group.hasTombstones()) {
                Path file = context.folder().tombstonesOf(requireNonNull(group.base()));
                copies.add(copyOf(file, TombstoneEnvelope::new));
            }
        }
        List<Column> stored = tombstoneColumns(context.table());
        Function<Column, String> value = column -> stored.contains(column)
                ? SqlText.name(column)
                : "CAST(NULL AS " + TypeForm.STORED.nameOf(column.type()) + ")";
        return unlessEmpty(
                copies, () -> Changes.from(SqlText.readParquet(copies, ""), value, "true", TOMBSTONE_SEQUENCE));
    }

    /** Base rows, tombstones and log rows together. */
    public Optional<Changes> everything(List<FileGroup> groups) throws IOException {
        return union(List.of(bases(groups), tombstones(groups), logs(groups)));
    }

    public static Optional<Changes> union(List<Optional<Changes>> parts) {
        List<Changes> present = parts.stream().flatMap(Optional::stream).toList();
        return present.isEmpty() ? Optional.empty() : Optional.of(Changes.union(present));
    }

    public static List<Column> tombstoneColumns(TableDefinition table) {
        return Changes.including(new MergeSql(table).decidingColumns(), List.of(MetaColumns.COMMIT_TIME));
    }

    @Override
    public void close() {
        lease.close();
    }

    /** A row's sequence is its file's place in the list. DuckDB tells that, unless a column has taken the name. */
    private Changes inOrder(List<Path> copies) {
        boolean taken = context.table().columns().stream()
                .anyMatch(column -> column.lakeName().equalsIgnoreCase("file_index"));
        String place = "CAST(file_index AS BIGINT)";
        if (taken) {
            String paths = copies.stream()
                    .map(copy -> SqlText.literal(copy.toString()))
                    .collect(Collectors.joining(", "));
            place = "list_position([" + paths + "], _forebay_file)";
        }
        return Changes.from(
                SqlText.readParquet(copies, taken ? ", filename = '_forebay_file'" : ""),
                SqlText::name,
                MetaColumns.DELETED,
                FIRST_LOG_SEQUENCE + " + " + place);
    }

    private Envelope envelopeOf(DataFile log) {
        if (blockSchema == null) {
            blockSchema = AvroSchemas.ofLogBlock(context.table());
        }
        return new LogBlockEnvelope(FileGroup.instantOf(log), blockSchema);
    }

    private Path copyOf(Path file, Supplier<Envelope> envelope) throws IOException {
        return lease.copyOf(
                file,
                parquet -> Envelopes.unwrap(envelope.get(), context.files().disk(), file, parquet));
    }

    private static Optional<Changes> unlessEmpty(List<Path> files, Supplier<Changes> changes) {
        return files.isEmpty() ? Optional.empty() : Optional.of(changes.get());
    }
}
