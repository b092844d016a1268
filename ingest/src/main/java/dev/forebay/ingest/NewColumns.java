package dev.forebay.ingest;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.forebay.model.batch.ArrowSchemas;
import dev.forebay.model.batch.BatchStream;
import dev.forebay.model.batch.ColumnView;
import dev.forebay.model.batch.RowRules;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.service.Catalog;
import dev.forebay.model.service.TableWrites;
import dev.forebay.model.table.ChangeColumn;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.ColumnType;
import dev.forebay.model.table.Names;
import dev.forebay.model.table.TableAlterations;
import dev.forebay.model.table.TableChange;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.table.TableOptions;
import dev.forebay.model.table.TableSpec;
import dev.forebay.model.table.TableSpec.ColumnSpec;
import dev.forebay.model.value.JsonValues;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.dictionary.DictionaryProvider;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/**
 * Finds the columns that a write's new fields need, and adds them to a table with {@code 'unknown-fields' = 'add'}.
 * Each is nullable. A field with no value so far needs none. JSON's arrays and objects need the type JSON, which also
 * holds whatever they gain later.
 */
public final class NewColumns {
    private static final byte[] BYTE_ORDER_MARK = {(byte) 0xEF, (byte) 0xBB, (byte) 0xBF};

    private NewColumns() {}

    /**
     * In the order in which the fields first have a value. The incremental view's own, such as {@code _op}, need none.
     *
     * @param table null if there is none yet
     * @param records in UTF-8. One that is not a JSON object is passed over, and left to its write to refuse.
     */
    public static List<ColumnSpec> ofJson(@Nullable TableDefinition table, Iterable<byte[]> records) {
        Predicate<String> isKnown = table != null
                ? new FieldMatcher(table)::knows
                : name -> Arrays.stream(ChangeColumn.values()).anyMatch(added -> name.equalsIgnoreCase("_" + added));
        Map<String, FieldGuess> guesses = new LinkedHashMap<>();
        for (byte[] record : records) {
            if (isObject(record)) {
                guess(record, isKnown, guesses);
            }
        }
        return guesses.values().stream().map(FieldGuess::column).toList();
    }

    /** A field has its column whatever it holds, unless its type is Null. */
    public static List<ColumnSpec> ofArrow(TableDefinition table, Schema schema, DictionaryProvider dictionaries) {
        FieldMatcher matcher = new FieldMatcher(table);
        List<ColumnSpec> columns = new ArrayList<>();
        for (Field field : schema.getFields()) {
            String name = Objects.requireNonNullElse(field.getName(), "");
            boolean isMark = table.isResolved()
                    && field.equals(ArrowSchemas.field(ArrowSchemas.markName(table), ColumnType.Scalar.BLOB));
            if (!matcher.knows(name) && !isMark && !(field.getType() instanceof ArrowType.Null)) {
                columns.add(new ColumnSpec(name, ForeignTypes.columnType(field, dictionaries), true));
            }
        }
        return columns;
    }

    /** For a table that takes new fields. If there are some, it also refuses a file whose rows would not fit. The file can still be read. */
    public static List<ColumnSpec> ofFile(TableDefinition table, RowFile file, BufferAllocator allocator) {
        boolean isJson = file.keep() == FileFormat.JSON;
        if (!hasNewField(table, file, isJson, allocator)) {
            return List.of();
        }
        List<ColumnSpec> fields = file.inferColumns(allocator);
        List<String> names =
                file.unknownTo(table, fields.stream().map(ColumnSpec::name).toList());
        List<ColumnSpec> unknown = fields.stream()
                .filter(column -> names.contains(column.name()))
                .map(column -> new ColumnSpec(
                        column.name(),
                        isJson && column.type().isNested() ? ColumnType.Scalar.JSON : column.type(),
                        true))
                .toList();

        TableDefinition tried = tried(table, unknown);
        int first = table.columns().size();
        BitSet withValues = new BitSet();
        try (BatchStream rows = file.rehearse(tried, allocator)) {
            for (long before = 0; rows.next(); before += rows.batch().getRowCount()) {
                ColumnView[] columns = check(tried, rows.batch(), before);
                IntStream.range(0, unknown.size())
                        .filter(nth -> columns[first + nth].nulls() < columns[first + nth].rows())
                        .forEach(withValues::set);
            }
        }
        return withValues.stream().mapToObj(unknown::get).toList();
    }

    /** The table as it would be with these columns, to try a write's rows on. It passes over other fields. */
    public static TableDefinition tried(TableDefinition table, List<ColumnSpec> columns) {
        return passingOverOthers(TableAlterations.apply(table, new TableChange.AddFields(columns)));
    }

    /**
     * Adds the columns in one change, and gives the table to write to. Where another writer was first, a column has
     * that one's type.
     */
    public static TableDefinition add(Catalog catalog, TableDefinition table, List<ColumnSpec> columns) {
        if (columns.isEmpty()) {
            return table;
        }
        TableDefinition grown = catalog.alterTable(table.name(), new TableChange.AddFields(columns));
        if (!grown.id().equals(table.id())) {
            throw new ForebayException(
                    ErrorCode.NOT_FOUND, "Table %s was dropped, and another now has its name".formatted(table.name()));
        }
        return grown;
    }

    /**
     * The definition with which to read the rows whose new columns have been added. Their other unknown fields have no
     * value, so it passes over those.
     */
    public static TableDefinition toRead(TableDefinition before, TableDefinition grown) {
        Set<String> names = grown.columns().stream()
                .map(column -> Names.fold(column.name()))
                .collect(Collectors.toSet());
        for (Column column : before.columns()) {
            if (!names.contains(Names.fold(column.name()))) {
                throw new ForebayException(
                        ErrorCode.CONFLICT,
                        "Table %s lost its column '%s' while this write added others; try again"
                                .formatted(grown.name(), column.name()));
            }
        }
        return passingOverOthers(grown);
    }

    static ColumnView[] check(TableDefinition table, VectorSchemaRoot batch, long rowsBefore) {
        ColumnView[] columns = ColumnView.of(batch.getFieldVectors());
        RowRules.check(table, columns, rowsBefore, TableWrites.MAX_BATCH_BYTES);
        return columns;
    }

    private static boolean hasNewField(
            TableDefinition table, RowFile file, boolean rowsDiffer, BufferAllocator allocator) {
        try (BatchStream rows = file.rehearse(table, allocator)) {
            boolean more = rows.next();
            while (more && rowsDiffer) {
                more = rows.next();
            }
            return false;
        } catch (NewFieldException newField) {
            return true;
        }
    }

    private static TableDefinition passingOverOthers(TableDefinition table) {
        Map<String, String> options = new HashMap<>(table.options().given());
        options.put(TableOptions.UNKNOWN_FIELDS, "ignore");
        return table.withOptions(new TableOptions(options));
    }

    private static boolean isObject(byte[] record) {
        try (JsonParser parser = parserOf(record)) {
            return parser.nextToken() == JsonToken.START_OBJECT
                    && parser.skipChildren().nextToken() == null;
        } catch (IOException malformed) {
            return false;
        }
    }

    private static void guess(byte[] record, Predicate<String> isKnown, Map<String, FieldGuess> guesses) {
        try (JsonParser parser = parserOf(record)) {
            parser.nextToken();
            for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
                if (parser.nextToken() != JsonToken.VALUE_NULL && !isKnown.test(name)) {
                    String spelled = name;
                    guesses.computeIfAbsent(Names.fold(name), folded -> new FieldGuess(spelled))
                            .add(parser);
                }
                parser.skipChildren();
                if (guesses.size() > TableSpec.MAX_COLUMNS) {
                    throw new ForebayException(
                            ErrorCode.LIMIT_EXCEEDED,
                            "The records have more new fields than the %d columns that a table can have"
                                    .formatted(TableSpec.MAX_COLUMNS));
                }
            }
        } catch (IOException malformed) {
            throw new ForebayException(
                    ErrorCode.INVALID_ROW, "A record is not valid JSON: " + JsonValues.problem(malformed), malformed);
        }
    }

    private static JsonParser parserOf(byte[] record) throws IOException {
        int mark = BYTE_ORDER_MARK.length;
        int start = record.length >= mark && Arrays.equals(record, 0, mark, BYTE_ORDER_MARK, 0, mark) ? mark : 0;
        return JsonValues.parser(record, start, record.length - start);
    }

    private static final class FieldGuess {
        private final String name;
        private final JsonGuess scalars = new JsonGuess(0);
        private boolean nested;

        FieldGuess(String name) {
            this.name = name;
        }

        void add(JsonParser parser) throws IOException {
            if (parser.currentToken().isStructStart()) {
                nested = true;
            } else {
                scalars.add(parser);
            }
        }

        ColumnSpec column() {
            return new ColumnSpec(name, nested ? ColumnType.Scalar.JSON : scalars.type(), true);
        }
    }
}
