package dev.forebay.lake.outside;

import dev.forebay.lake.DataFile;
import dev.forebay.lake.duckdb.SqlText;
import dev.forebay.lake.duckdb.TypeForm;
import dev.forebay.lake.layout.MetaColumns;
import dev.forebay.lake.layout.TableContext;
import dev.forebay.lake.merge.Changes;
import dev.forebay.lake.storage.ParquetCache;
import dev.forebay.model.batch.ArrowSchemas;
import dev.forebay.model.batch.BatchStream;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.ColumnType;
import dev.forebay.model.value.VectorValues;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.arrow.vector.IntVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;

/**
 * Rows of another writer in a temporary table of DuckDB, which spills to disk. They have today's columns in the form
 * {@link TypeForm#ARROW}, Hudi's meta columns, and the ones named here.
 */
final class RowTable {
    static final String RECORD_KEY = MetaColumns.RECORD_KEY.lakeName();
    static final String COMMIT_TIME = MetaColumns.COMMIT_TIME.lakeName();

    /** The place of a column whose value did not fit its type, and is NULL for that reason. */
    static final String MISFIT = "_forebay_misfit";

    /** The place of the row's file in {@link #files}. */
    static final String FILE = "_forebay_file";

    /** Numbers the rows from 1, in the order in which they were added. */
    static final String SEQUENCE = Changes.SEQUENCE;

    private final Intake intake;
    private final String name;
    private final List<DataFile> files = new ArrayList<>();
    private final Map<DataFile, Long> counts = new HashMap<>();
    private long added;

    /** The values of the partition columns that some rows of one file have. */
    record Placement(DataFile file, List<@Nullable Object> partition) {}

    RowTable(Intake intake, String name) throws SQLException {
        this.intake = intake;
        this.name = name;
        String columns = intake.table().columns().stream()
                .map(column -> SqlText.name(column) + " " + TypeForm.ARROW.nameOf(column.type()))
                .collect(Collectors.joining(", "));
        intake.session()
                .execute(
                        "CREATE TEMPORARY TABLE %s (%s, %s VARCHAR, %s VARCHAR, %s BOOLEAN, %s INTEGER, %s INTEGER, %s BIGINT)"
                                .formatted(
                                        name,
                                        columns,
                                        RECORD_KEY,
                                        COMMIT_TIME,
                                        MetaColumns.DELETED,
                                        MISFIT,
                                        FILE,
                                        SEQUENCE));
    }

    String name() {
        return name;
    }

    List<DataFile> files() {
        return files;
    }

    /** The sequence of the last row added. */
    long added() {
        return added;
    }

    long addedFrom(DataFile file) {
        return counts.getOrDefault(file, 0L);
    }

    /** Adds all of the source's rows or none. */
    void add(DataFile file, SourceSql source) throws SQLException {
        if (files.isEmpty() || !files.get(files.size() - 1).equals(file)) {
            files.add(file);
        }
        long count = intake.session()
                .execute("INSERT INTO %s SELECT *, %d, %d + row_number() OVER () FROM (%s)"
                        .formatted(name, files.size() - 1, added, source.select()));
        counts.merge(file, count, Long::sum);
        added += count;
    }

    /** @param columnsOf tells what the file's names mean */
    void addBaseFile(DataFile file, Function<Source, SourceSql> columnsOf)
            throws IOException, SQLException, Unreadable {
        TableContext context = intake.context();
        Path path = context.folder().of(file);
        if (file.isLog()) {
            throw new Unreadable("a table with no key has no log files");
        }
        if (context.files().status(path).isEmpty()) {
            throw new Unreadable("it is missing");
        }
        try (ParquetCache.Lease lease = context.resources().cache().lease()) {
            add(
                    file,
                    columnsOf.apply(Source.ofParquet(
                            intake.session(), lease.readable(context.files().disk(), path))));
        }
    }

    long delete(String condition) throws SQLException {
        return intake.session().execute("DELETE FROM " + name + " WHERE " + condition);
    }

    /** A condition that holds for the rows of these files. */
    String inFiles(Predicate<DataFile> wanted) {
        return IntStream.range(0, files.size())
                .filter(place -> wanted.test(files.get(place)))
                .mapToObj(place -> ", " + place)
                .collect(Collectors.joining("", FILE + " IN (-1", ")"));
    }

    /** Each file with each partition that its rows belong to. */
    List<Placement> placements(String condition) {
        List<Column> columns = intake.table().partitionColumns();
        List<Field> layout = new ArrayList<>(ArrowSchemas.of(columns).getFields());
        layout.add(ArrowSchemas.field(FILE, ColumnType.Scalar.INTEGER));
        String query = "SELECT DISTINCT %s%s FROM %s WHERE %s"
                .formatted(columns.isEmpty() ? "" : SqlText.names(columns) + ", ", FILE, name, condition);
        List<Placement> placements = new ArrayList<>();
        try (BatchStream found = intake.query(query, layout)) {
            while (found.next()) {
                IntVector places = (IntVector) found.batch().getVector(columns.size());
                for (int row = 0; row < found.batch().getRowCount(); row++) {
                    placements.add(new Placement(files.get(places.get(row)), valuesOf(found.batch(), columns, row)));
                }
            }
        }
        return placements;
    }

    /** The values of a batch's first columns. */
    static List<@Nullable Object> valuesOf(VectorSchemaRoot batch, List<Column> columns, int row) {
        List<@Nullable Object> values = new ArrayList<>();
        for (int i = 0; i < columns.size(); i++) {
            values.add(VectorValues.read(batch.getVector(i), columns.get(i).type(), row));
        }
        return values;
    }
}
