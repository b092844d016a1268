package dev.forebay.tableserver.generate;

import static java.util.Objects.requireNonNull;

import dev.forebay.lake.duckdb.ArrowFeed;
import dev.forebay.lake.duckdb.DuckDbSession;
import dev.forebay.lake.duckdb.TypeForm;
import dev.forebay.model.batch.ArrowSchemas;
import dev.forebay.model.batch.BatchBuilder;
import dev.forebay.model.batch.ColumnView;
import dev.forebay.model.batch.Layout;
import dev.forebay.model.batch.PackedRows;
import dev.forebay.model.batch.Rows;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.service.TableWrites;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.ColumnExpression;
import dev.forebay.model.table.ColumnType;
import dev.forebay.model.table.GeneratedColumns;
import dev.forebay.model.table.Names;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.value.Values;
import dev.forebay.model.value.VectorValues;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.StringJoiner;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/** Has DuckDB compute some generated columns of a batch, none of which reads another. It gets only their inputs. */
final class ExpressionQuery {
    private static final String DELETED = "_forebay_deleted";
    private static final Pattern OF_A_VALUE = Pattern.compile(
            "(?:Conversion|Invalid Input|Out of Range|Binder|Not implemented|Mismatch Type|Invalid type|Syntax|Out of Memory) Error: (?!Attempting to execute)([^\\n]*)");

    private final TableDefinition table;
    private final List<Column> wanted;
    private final List<Layout> layouts;
    private final ColumnView[] batch;
    private final ExpressionEngine engine;
    private final BufferAllocator allocator;

    /** A failure that some row's values cause. */
    static final class BadValue extends Exception {
        private static final long serialVersionUID = 1L;

        private BadValue(String reason, Exception cause) {
            super(reason, cause);
        }
    }

    /** @param batch in the layout of a write */
    ExpressionQuery(
            TableDefinition table,
            List<Column> wanted,
            ColumnView[] batch,
            ExpressionEngine engine,
            BufferAllocator allocator) {
        this.table = table;
        this.wanted = wanted;
        this.batch = batch;
        this.engine = engine;
        this.allocator = allocator;
        layouts = Layout.of(ArrowSchemas.of(wanted));
    }

    ColumnView[] view(ArrowBuf packed) {
        return PackedRows.view(layouts, packed.memoryAddress());
    }

    /** The columns as {@link PackedRows}, which the caller closes. */
    ArrowBuf run(Rows rows) throws BadValue {
        List<Column> sent = Stream.concat(
                        wanted.stream().flatMap(column -> GeneratedColumns.inputsOf(table, column).stream()),
                        wanted.stream())
                .distinct()
                .toList();
        int[] places = Arrays.copyOf(table.indexesOf(sent), sent.size() + 1);
        places[sent.size()] = table.columns().size();
        ColumnView[] values = ColumnView.pick(batch, places);
        boolean isPlain =
                sent.stream().noneMatch(column -> column.type().isNested() || column.type() == ColumnType.Scalar.BLOB);
        try {
            return rows.count() == 1 && isPlain
                    ? runOnParameters(sent, values, rows.get(0))
                    : runOnStream(sent, values, rows);
        } catch (SQLException | IOException failure) {
            Matcher reason = OF_A_VALUE.matcher(String.valueOf(failure.getMessage()));
            if (reason.find()) {
                throw new BadValue(reason.group(1).replaceFirst("}$", ""), failure);
            }
            throw ForebayException.from(failure);
        }
    }

    /** Planning and Arrow streams are most of what one row would cost, so it goes as text through a lasting plan. */
    private ArrowBuf runOnParameters(List<Column> sent, ColumnView[] values, int row) throws SQLException, IOException {
        StringJoiner source = new StringJoiner(", ", "(SELECT ", ")");
        List<@Nullable String> texts = new ArrayList<>();
        for (int place = 0; place < values.length; place++) {
            ColumnType type = place < sent.size() ? sent.get(place).type() : ColumnType.Scalar.BOOLEAN;
            source.add("CAST(%s AS %s) AS %s"
                    .formatted(
                            PreparedQueries.PARAMETER,
                            TypeForm.ARROW.nameOf(type),
                            place < sent.size() ? "c" + place : DELETED));
            texts.add(values[place].isNull(row) ? null : textOf(values[place], type, row));
        }
        List<@Nullable String> results = engine.runPrepared(
                "SELECT CAST(COLUMNS(*) AS VARCHAR) FROM (" + sql(sent, source.toString()) + ")", texts);
        try (VectorSchemaRoot typed = VectorSchemaRoot.create(ArrowSchemas.of(wanted), allocator)) {
            for (int nth = 0; nth < wanted.size(); nth++) {
                typed.getVector(nth).setInitialCapacity(1);
                VectorValues.write(typed.getVector(nth), wanted.get(nth).type(), 0, results.get(nth));
            }
            typed.setRowCount(1);
            BatchBuilder builder = new BatchBuilder(layouts);
            builder.add(ColumnView.of(typed.getFieldVectors()), Rows.range(0, 1));
            return pack(builder);
        } catch (ForebayException misfit) {
            // So that it is refused as it would be in a batch.
            return runOnStream(sent, values, Rows.range(row, row + 1));
        }
    }

    /** A {@link StoredValue} would lose the sign of a zero. */
    private static String textOf(ColumnView column, ColumnType type, int row) {
        return type == ColumnType.Scalar.FLOAT || type == ColumnType.Scalar.DOUBLE
                ? Double.toString(column.getDouble(row))
                : Values.toText(column.value(row).toValue(type));
    }

    private ArrowBuf runOnStream(List<Column> sent, ColumnView[] values, Rows rows) throws SQLException, IOException {
        List<Field> fields = new ArrayList<>();
        sent.forEach(column -> fields.add(ArrowSchemas.field("c" + fields.size(), column.type())));
        fields.add(ArrowSchemas.field(DELETED, ColumnType.Scalar.BOOLEAN));
        try (VectorSchemaRoot input = VectorSchemaRoot.create(new Schema(fields), allocator);
                DuckDbSession session = engine.session()) {
            BatchBuilder builder = new BatchBuilder(input.getSchema());
            builder.add(values, rows);
            builder.buildInto(input, allocator);
            String source = session.register(
                    ArrowFeed.of(input),
                    allocator,
                    fields.stream().map(Field::getName).collect(Collectors.joining(", ")));
            return gather(session.query(sql(sent, source), allocator));
        }
    }

    private String sql(List<Column> sent, String source) {
        String flag = DELETED;
        while (table.findColumn(flag).isPresent()) {
            flag = "_" + flag;
        }
        StringJoiner named =
                new StringJoiner(", ", " FROM (SELECT ", ", %s AS %s FROM %s)".formatted(DELETED, flag, source));
        for (int place = 0; place < sent.size(); place++) {
            Column column = sent.get(place);
            named.add(TypeForm.ARROW.convert("c" + place, column.type(), TypeForm.SQL) + " AS "
                    + Names.quote(column.name()));
        }
        StringJoiner values = new StringJoiner(", ", "SELECT ", named.toString());
        for (Column column : wanted) {
            values.add(TypeForm.SQL.convert(valueOf(column, flag), column.type(), TypeForm.ARROW));
        }
        return values.toString();
    }

    /** A delete lacks most of its row, so the expression is run on it only if it has every input. */
    private String valueOf(Column column, String deleted) {
        ColumnExpression expression = requireNonNull(column.expression());
        String given = GeneratedColumns.namesDeletedRow(table, column)
                ? "WHEN %1$s AND %2$s IS NOT NULL THEN %2$s".formatted(deleted, Names.quote(column.name()))
                : "";
        String complete = expression.inputs().stream()
                .map(input -> " AND " + Names.quote(input) + " IS NOT NULL")
                .collect(Collectors.joining());
        return "CASE %s WHEN NOT %s OR (true%s) THEN CAST((%s) AS %s) END"
                .formatted(given, deleted, complete, expression.sql(), column.type());
    }

    private ArrowBuf gather(ArrowReader reader) throws IOException {
        List<ArrowBuf> parts = new ArrayList<>();
        try {
            BatchBuilder all = new BatchBuilder(layouts);
            long bytes = 0;
            while (reader.loadNextBatch()) {
                VectorSchemaRoot next = reader.getVectorSchemaRoot();
                Rows rows = Rows.range(0, next.getRowCount());
                BatchBuilder part = new BatchBuilder(layouts);
                part.add(ColumnView.of(next.getFieldVectors()), rows);
                bytes += part.packedBytes();
                if (bytes > TableWrites.MAX_BATCH_BYTES) {
                    throw new ForebayException(
                            ErrorCode.LIMIT_EXCEEDED,
                            "The generated columns of a batch for table %s may have %d MiB; send smaller batches"
                                    .formatted(table.name(), TableWrites.MAX_BATCH_BYTES >> 20));
                }
                parts.add(pack(part));
                all.add(view(parts.get(parts.size() - 1)), rows);
            }
            return parts.size() == 1 ? parts.remove(0) : pack(all);
        } finally {
            parts.forEach(ArrowBuf::close);
        }
    }

    private ArrowBuf pack(BatchBuilder rows) {
        ArrowBuf packed = allocator.buffer(rows.packedBytes());
        rows.packInto(packed, 0);
        return packed;
    }
}
