package dev.forebay.lake.adopt;

import static java.util.Objects.requireNonNull;

import dev.forebay.lake.LakeJson;
import dev.forebay.lake.duckdb.SqlText;
import dev.forebay.lake.duckdb.TypeForm;
import dev.forebay.lake.storage.ParquetCache;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.Names;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/**
 * Makes slices readable by DuckDB, until it is closed. A slice that is one base file is read as it is, and any other
 * from a merged copy in the cache.
 */
final class SliceReader implements AutoCloseable {
    private static final String FILE = "_forebay_file";

    private final Adoption adoption;
    private final OwnerSchema schema;
    private final Map<String, List<String>> shapes;
    private final ParquetCache.Lease lease;

    private @Nullable SliceMerge merge;

    SliceReader(Adoption adoption, OwnerSchema schema, Map<String, List<String>> shapes) {
        this.adoption = adoption;
        this.schema = schema;
        this.shapes = shapes;
        lease = adoption.resources().cache().lease();
    }

    static String name(Column column) {
        return Names.quote(column.name());
    }

    static String names(List<Column> columns) {
        return columns.stream().map(SliceReader::name).collect(Collectors.joining(", "));
    }

    /** A query for these columns of the slices' rows, under their names and with their SQL types. */
    String rows(List<Slice> slices, List<Column> columns) throws IOException {
        // DuckDB casts all the files of one call to the types of the first, so each shape gets a call of its own.
        Map<String, List<Slice>> byShape = slices.stream()
                .filter(slice -> slice.rows() != 0)
                .collect(Collectors.groupingBy(
                        slice -> isPlain(slice) ? slice.shape() : "", TreeMap::new, Collectors.toList()));
        List<String> parts = new ArrayList<>();
        for (List<Slice> alike : byShape.values()) {
            parts.add(rowsOfOneShape(alike, columns));
        }
        return parts.isEmpty() ? select(columns, column -> "NULL", "range(0)") : String.join(" UNION ALL ", parts);
    }

    /** As {@link #rows}, from our own files of keys, which outlast the owner's cleaning. */
    String keys(List<Slice> slices, List<Column> columns) throws IOException {
        if (slices.isEmpty()) {
            return rows(slices, columns);
        }
        List<Path> files = lease.readable(
                adoption.files().disk(),
                slices.stream()
                        .map(slice -> adoption.states().pathOf(slice.keys()))
                        .toList());
        return select(columns, SliceReader::name, SqlText.readParquet(files, ", union_by_name = true"));
    }

    Path readable(SliceFiles.OwnerFile base) throws IOException {
        return lease.readable(adoption.files().disk(), adoption.root().resolve(base.path()));
    }

    /** Whether DuckDB can read the slice without Hudi. */
    static boolean isPlainParquet(SliceFiles files, OwnerSchema schema) {
        SliceFiles.OwnerFile base = files.base();
        return base != null && files.logs().isEmpty() && hasPresentNames(base, schema);
    }

    static boolean hasPresentNames(SliceFiles.OwnerFile base, OwnerSchema schema) {
        String instant = base.path()
                .substring(base.path().lastIndexOf('_') + 1, base.path().lastIndexOf('.'));
        return instant.compareTo(schema.internalSince()) >= 0;
    }

    @Override
    public void close() {
        lease.close();
    }

    private boolean isPlain(Slice slice) {
        return !slice.shape().isEmpty() && isPlainParquet(slice.files(), schema);
    }

    private String rowsOfOneShape(List<Slice> slices, List<Column> columns) throws IOException {
        boolean plain = isPlain(slices.get(0));
        List<Path> files = plain ? bases(slices) : merged(slices);
        List<String> stored = plain
                ? requireNonNull(shapes.get(slices.get(0).shape()))
                : SliceMerge.storedSchema(schema).getFields().stream()
                        .map(Schema.Field::name)
                        .toList();
        Set<String> present = stored.stream().map(Names::fold).collect(Collectors.toSet());
        Function<Column, String> value = column -> {
            if (schema.folderFields().contains(column.name())) {
                return fromFolders(slices, files, column);
            }
            return present.contains(Names.fold(column.name())) ? name(column) : "NULL";
        };
        String options = schema.folderFields().isEmpty() ? "" : ", filename = " + SqlText.literal(FILE);
        return select(columns, value, SqlText.readParquet(files, options));
    }

    private String fromFolders(List<Slice> slices, List<Path> files, Column column) {
        String values = slices.stream()
                .map(slice -> schema.folderValue(slice.group().partitionPath(), column.name())
                        .map(SqlText::literal)
                        .orElse("NULL"))
                .collect(Collectors.joining(", "));
        String paths =
                files.stream().map(file -> SqlText.literal(file.toString())).collect(Collectors.joining(", "));
        return "list_extract([%s], list_position([%s], %s))".formatted(values, paths, FILE);
    }

    private List<Path> bases(List<Slice> slices) throws IOException {
        return lease.readable(
                adoption.files().disk(),
                slices.stream()
                        .map(slice -> adoption.root()
                                .resolve(requireNonNull(slice.files().base()).path()))
                        .toList());
    }

    private List<Path> merged(List<Slice> slices) throws IOException {
        String version = UUID.nameUUIDFromBytes(LakeJson.write(schema)).toString();
        List<Path> copies = new ArrayList<>();
        for (Slice slice : slices) {
            Path name = adoption.states().pathOf(slice.keys()).resolve(version);
            copies.add(lease.copyOf(name, parquet -> merge().write(slice.files(), parquet)));
        }
        return copies;
    }

    private SliceMerge merge() {
        if (merge == null) {
            merge = new SliceMerge(adoption.openOwner(), schema, adoption.spillFolder());
        }
        return merge;
    }

    private static String select(List<Column> columns, Function<Column, String> value, String source) {
        String outputs = columns.stream()
                .map(column -> "CAST(%s AS %s) AS %s"
                        .formatted(value.apply(column), TypeForm.SQL.nameOf(column.type()), name(column)))
                .collect(Collectors.joining(", "));
        return "SELECT %s FROM %s".formatted(columns.isEmpty() ? "true AS present" : outputs, source);
    }
}
