package dev.forebay.lake.merge;

import static java.util.Objects.requireNonNull;

import dev.forebay.lake.DataFile;
import dev.forebay.lake.duckdb.SqlText;
import dev.forebay.lake.duckdb.TypeForm;
import dev.forebay.lake.duckdb.WideningSql;
import dev.forebay.lake.layout.MetaColumns;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.ColumnType;
import dev.forebay.model.table.Names;
import dev.forebay.model.table.TableDefinition;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** Parquet files of one kind and one schema version, read as today's columns. Columns are matched by id. */
final class StoredChanges implements Changes {
    private static final String FILES = "_forebay_files";
    /** DuckDB tells a row's place through columns of these names, unless the file has its own. */
    private static final Set<String> PLACE_COLUMNS = Set.of("file_index", "file_row_number");

    private final TableDefinition table;
    private final Kind kind;
    private final List<DataFile> files;
    private final List<Path> paths;
    private final long firstSequence;
    private final Map<Integer, Column> storedById;
    private final boolean declared;

    enum Kind {
        BASE,
        /** Only the deciding columns and the commit time are stored. */
        TOMBSTONES,
        /** Each file has a sequence of its own, in the order of the list. */
        LOG
    }

    /** @param paths where DuckDB can read each of {@code files} */
    StoredChanges(TableDefinition table, Kind kind, List<DataFile> files, List<Path> paths, long firstSequence) {
        this.table = table;
        this.kind = kind;
        this.files = files;
        this.paths = paths;
        this.firstSequence = firstSequence;
        List<Column> stored = FileSchemas.columnsOf(table, files.get(0));
        storedById = stored.stream().collect(Collectors.toMap(Column::id, column -> column));
        declared = FileSchemas.isForeign(files.get(0))
                || stored.stream().anyMatch(column -> PLACE_COLUMNS.contains(Names.fold(column.lakeName())));
    }

    @Override
    public String select(List<Column> columns) {
        Map<String, ColumnType> read = new LinkedHashMap<>();
        read.put(MetaColumns.COMMIT_TIME.lakeName(), MetaColumns.COMMIT_TIME.type());
        Map<Column, String> values = new HashMap<>();
        columns.forEach(column -> values.put(column, value(column, read)));
        String deleted = switch (kind) {
            case BASE -> "false";
            case TOMBSTONES -> "true";
            case LOG -> reference(MetaColumns.DELETED, ColumnType.Scalar.BOOLEAN, read);
        };
        String sequence = "CAST(%d AS BIGINT)".formatted(firstSequence)
                + (kind == Kind.LOG ? " + CAST(" + FILES + ".file_index AS BIGINT)" : "");
        String source = SqlText.readParquet(paths, declared ? declaration(read) : "") + " AS " + FILES;
        return Changes.from(source, column -> requireNonNull(values.get(column)), deleted, sequence)
                .select(columns);
    }

    private String value(Column column, Map<String, ColumnType> read) {
        if (column.equals(RowIds.ID)) {
            return RowIds.sql(files, FILES + ".file_index", FILES + ".file_row_number");
        }
        if (column.equals(RowIds.ROW_NUMBER)) {
            return FILES + ".file_row_number";
        }
        Column stored = MetaColumns.LEADING.contains(column) ? column : storedById.get(column.id());
        if (stored == null
                || (kind == Kind.TOMBSTONES
                        && !GroupReader.tombstoneColumns(table).contains(column))) {
            return Changes.nullOf(column);
        }
        return WideningSql.convert(reference(stored.lakeName(), stored.type(), read), stored.type(), column.type());
    }

    private String reference(String name, ColumnType type, Map<String, ColumnType> read) {
        read.put(name, type);
        return FILES + "." + Names.quote(declared ? declaredName(name) : name);
    }

    /**
     * Has DuckDB find each column by name in each file, cast it, and give NULL where it is missing. It then opens no
     * file while it plans, and gives a lone file one thread, so files that need none of this are read without it.
     */
    private String declaration(Map<String, ColumnType> read) {
        String schema = read.entrySet().stream()
                .map(column -> "%s: {name: %s, type: %s, default_value: NULL}"
                        .formatted(
                                SqlText.literal(column.getKey()),
                                SqlText.literal(declaredName(column.getKey())),
                                SqlText.literal(TypeForm.STORED.nameOf(column.getValue()))))
                .collect(Collectors.joining(", "));
        long rows = files.stream().mapToLong(DataFile::rows).sum();
        return ", schema = MAP {" + schema + "}, explicit_cardinality = " + Math.max(1, rows);
    }

    private static String declaredName(String name) {
        return "stored_" + name;
    }
}
