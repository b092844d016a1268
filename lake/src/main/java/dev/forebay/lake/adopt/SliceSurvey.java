package dev.forebay.lake.adopt;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.forebay.lake.duckdb.DuckDbSession;
import dev.forebay.lake.duckdb.SqlText;
import dev.forebay.lake.duckdb.TypeForm;
import dev.forebay.lake.layout.FileGroup;
import dev.forebay.lake.layout.MetaColumns;
import dev.forebay.lake.merge.Changes;
import dev.forebay.lake.storage.Envelopes;
import dev.forebay.lake.storage.ParquetCache;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.ColumnType;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.value.Values;
import dev.forebay.model.value.VectorValues;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.arrow.vector.BitVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.ipc.ArrowReader;

/**
 * Reads each slice that a step brings, once, and keeps its keys in a file of ours. Without that, the deletes of a later
 * commit could not be told once the owner had cleaned or rolled back the slice.
 */
final class SliceSurvey {
    private static final Pattern NESTING = Pattern.compile("STRUCT\\(|MAP\\(|\\[]");
    private static final int LONGEST_RANGE_TEXT = 200;
    private static final Set<ColumnType> WITHOUT_RANGE =
            Set.of(ColumnType.Scalar.FLOAT, ColumnType.Scalar.DOUBLE, ColumnType.Scalar.BLOB);

    private final Adoption adoption;
    private final TableDefinition table;
    private final OwnerSchema schema;
    private final Map<String, List<String>> shapes = new HashMap<>();
    private final Set<String> keyFiles = new HashSet<>();

    SliceSurvey(Adoption adoption, TableDefinition table, OwnerSchema schema) {
        this.adoption = adoption;
        this.table = table;
        this.schema = schema;
    }

    /** The columns that tell one version of one row from all others. */
    static List<Column> identity(TableDefinition table) {
        return Changes.including(
                table.isKeyed() ? table.primaryKey() : List.of(MetaColumns.RECORD_KEY),
                List.of(MetaColumns.COMMIT_TIME));
    }

    /** The name and the DuckDB type of each column of a query. */
    static Map<String, String> columnsOf(DuckDbSession session, String query) throws SQLException {
        Map<String, String> columns = new LinkedHashMap<>();
        try (PreparedStatement describe = session.prepare("DESCRIBE " + query);
                ResultSet found = describe.executeQuery()) {
            while (found.next()) {
                columns.put(found.getString(1), found.getString(2));
            }
        }
        return columns;
    }

    /** DuckDB takes a list of one-field structs, in the old form that Hudi writes, for a list of that field. */
    static boolean nestAsIn(TableDefinition table, Map<String, String> stored) {
        return stored.entrySet().stream()
                .allMatch(field -> table.findColumn(field.getKey())
                        .map(column ->
                                nesting(TypeForm.SQL.nameOf(column.type())).equals(nesting(field.getValue())))
                        .orElse(true));
    }

    AdoptedState take(Step step, AdoptedState state) throws IOException, SQLException {
        long number = state.number() + 1;
        shapes.putAll(state.shapes());
        Map<FileGroup.Id, Slice> slices = state.byGroup();
        step.before().forEach(slice -> slices.remove(slice.group()));
        for (SliceFiles files : step.after()) {
            adoption.gate().checkNotDropped();
            slices.put(files.group(), survey(files, AdoptedStates.newName("keys", number)));
        }
        // The slices that go keep their shapes for one more state, in which they are compared with those that come.
        shapes.keySet()
                .retainAll(Stream.concat(slices.values().stream(), step.before().stream())
                        .map(Slice::shape)
                        .collect(Collectors.toSet()));
        return new AdoptedState(
                number, schema, List.copyOf(slices.values()), shapes, step.taken(), step.horizon(), state.untold());
    }

    /** The names of those that it has begun. */
    Set<String> keyFiles() {
        return keyFiles;
    }

    private Slice survey(SliceFiles files, String keys) throws IOException, SQLException {
        keyFiles.add(keys);
        try (SliceReader reader = new SliceReader(adoption, schema, shapes);
                DuckDbSession session = adoption.resources().duckDb().session(List.of());
                ParquetCache.Draft draft = adoption.resources().cache().draft()) {
            String shape = "";
            if (SliceReader.isPlainParquet(files, schema)) {
                Map<String, String> columns = columnsOf(
                        session, "SELECT * FROM " + SqlText.readParquet(reader.readable(requireNonNull(files.base()))));
                if (nestAsIn(table, columns)) {
                    shape = UUID.nameUUIDFromBytes(columns.toString().getBytes(UTF_8))
                            .toString();
                    shapes.put(shape, List.copyOf(columns.keySet()));
                }
            }
            Slice uncounted = new Slice(files, shape, keys, -1, Map.of());
            long rows = session.writeParquet(
                    reader.rows(List.of(uncounted), Changes.including(identity(table), table.partitionColumns())),
                    draft.path());
            adoption.files().write(adoption.states().pathOf(keys), Envelopes.contentOf(draft.path()));
            return new Slice(files, shape, keys, rows, ranges(session, draft.path()));
        }
    }

    private Map<String, Slice.Range> ranges(DuckDbSession session, Path keys) throws IOException, SQLException {
        List<Column> columns = Changes.including(table.primaryKey(), table.partitionColumns()).stream()
                .filter(column -> !WITHOUT_RANGE.contains(column.type()))
                .toList();
        Map<String, Slice.Range> ranges = new HashMap<>();
        if (columns.isEmpty()) {
            return ranges;
        }
        String outputs = columns.stream()
                .map(column -> "min(%1$s), max(%1$s), count(%1$s) < count(*)".formatted(SliceReader.name(column)))
                .collect(Collectors.joining(", "));
        ArrowReader result = session.query(
                "SELECT %s FROM %s".formatted(outputs, SqlText.readParquet(keys)),
                adoption.resources().allocator());
        result.loadNextBatch();
        List<FieldVector> values = result.getVectorSchemaRoot().getFieldVectors();
        for (int i = 0; i < columns.size(); i++) {
            Column column = columns.get(i);
            rangeOf(column.type(), values.subList(3 * i, 3 * i + 3))
                    .ifPresent(range -> ranges.put(column.name(), range));
        }
        return ranges;
    }

    /** Empty if a bound is long, or would not be read back as it is. */
    private static Optional<Slice.Range> rangeOf(ColumnType type, List<FieldVector> values) {
        Object least = VectorValues.read(values.get(0), type, 0);
        Object greatest = VectorValues.read(values.get(1), type, 0);
        boolean nulls = ((BitVector) values.get(2)).get(0) == 1;
        if (least == null || greatest == null) {
            return Optional.of(new Slice.Range(null, null, nulls));
        }
        return survivesAsText(type, least) && survivesAsText(type, greatest)
                ? Optional.of(new Slice.Range(Values.toText(least), Values.toText(greatest), nulls))
                : Optional.empty();
    }

    private static List<String> nesting(String type) {
        return NESTING.matcher(type).results().map(MatchResult::group).toList();
    }

    private static boolean survivesAsText(ColumnType type, Object value) {
        String text = Values.toText(value);
        try {
            return text.length() <= LONGEST_RANGE_TEXT
                    && Values.coerce(type, text).equals(value);
        } catch (ForebayException outOfRange) {
            return false;
        }
    }
}
