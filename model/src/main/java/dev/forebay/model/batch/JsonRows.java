package dev.forebay.model.batch;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonFactoryBuilder;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamWriteFeature;
import com.fasterxml.jackson.core.io.NumberOutput;
import com.fasterxml.jackson.core.io.SerializedString;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.ColumnType;
import dev.forebay.model.value.JsonValues;
import dev.forebay.model.value.Times;
import dev.forebay.model.value.Values;
import dev.forebay.model.value.VectorValues;
import java.io.IOException;
import java.io.OutputStream;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.apache.arrow.vector.BaseIntVector;
import org.apache.arrow.vector.BitVector;
import org.apache.arrow.vector.DateDayVector;
import org.apache.arrow.vector.DecimalVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.Float4Vector;
import org.apache.arrow.vector.Float8Vector;
import org.apache.arrow.vector.TimeMicroVector;
import org.apache.arrow.vector.TimeStampVector;
import org.apache.arrow.vector.ValueVector;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.complex.ListVector;
import org.apache.arrow.vector.complex.StructVector;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;

/**
 * Writes the rows of a batch as JSON: exact numbers, ISO 8601 times, Base64 blobs, JSON columns as the JSON they hold,
 * and structs and maps as objects. NaN, the infinities and a query's infinite dates are strings.
 *
 * <p>It reads whatever the root holds at each call, so one instance serves a whole stream.
 */
public final class JsonRows {
    private static final JsonFactory FACTORY = new JsonFactoryBuilder()
            .enable(StreamWriteFeature.USE_FAST_DOUBLE_WRITER)
            .disable(StreamWriteFeature.AUTO_CLOSE_TARGET)
            // Output that was cut short must not be made to look whole.
            .disable(StreamWriteFeature.AUTO_CLOSE_CONTENT)
            .rootValueSeparator((String) null)
            .build();

    private final boolean embedsJson;
    private final List<FieldVector> vectors;
    private final List<ColumnType> types = new ArrayList<>();
    private final List<SerializedString> names = new ArrayList<>();

    /** Every column must have a form that {@link ArrowSchemas#typeOf} knows. */
    public JsonRows(VectorSchemaRoot batch) {
        this(batch, true);
    }

    /** Writes a JSON value as a string of its text, so that its {@code null} differs from NULL. */
    public static JsonRows withJsonAsText(VectorSchemaRoot batch) {
        return new JsonRows(batch, false);
    }

    private JsonRows(VectorSchemaRoot batch, boolean embedsJson) {
        this.embedsJson = embedsJson;
        vectors = batch.getFieldVectors();
        for (Field field : batch.getSchema().getFields()) {
            names.add(new SerializedString(field.getName()));
            types.add(ArrowSchemas.typeOf(field)
                    .orElseThrow(() -> new ForebayException(
                            ErrorCode.UNSUPPORTED, "Column %s cannot be written as JSON".formatted(field))));
        }
    }

    /** Writes UTF-8 with nothing between top-level values. Closing it flushes {@code out} and leaves it open. */
    public static JsonGenerator generator(OutputStream out) throws IOException {
        return FACTORY.createGenerator(out);
    }

    /** One row as an object with a field for each column. */
    public void writeObject(JsonGenerator out, int row) throws IOException {
        out.writeStartObject();
        for (int column = 0; column < vectors.size(); column++) {
            out.writeFieldName(names.get(column));
            write(out, vectors.get(column), types.get(column), row);
        }
        out.writeEndObject();
    }

    /** One row as a line of JSON Lines. */
    public void writeLine(JsonGenerator out, int row) throws IOException {
        writeObject(out, row);
        out.writeRaw('\n');
    }

    /** One row as an array of its values. */
    public void writeArray(JsonGenerator out, int row) throws IOException {
        out.writeStartArray();
        for (int column = 0; column < vectors.size(); column++) {
            write(out, vectors.get(column), types.get(column), row);
        }
        out.writeEndArray();
    }

    /** One value for a cell of a table or a CSV file: as in JSON, but with no quotes around it. Null for NULL. */
    public @Nullable String text(int column, int row) {
        FieldVector vector = vectors.get(column);
        return vector.isNull(row) ? null : text(vector, types.get(column), row);
    }

    private String text(ValueVector vector, ColumnType type, int row) {
        if (type.isNested()) {
            StringWriter text = new StringWriter();
            try (JsonGenerator out = FACTORY.createGenerator(text)) {
                write(out, vector, type, row);
            } catch (IOException impossible) {
                throw new UncheckedIOException(impossible);
            }
            return text.toString();
        }
        if (vector instanceof Float8Vector doubles) {
            return NumberOutput.toString(doubles.get(row), true);
        }
        if (vector instanceof Float4Vector floats) {
            return NumberOutput.toString(floats.get(row), true);
        }
        if (vector instanceof DateDayVector days && Math.abs(days.get(row)) == Integer.MAX_VALUE) {
            return infinity(days.get(row));
        }
        if (vector instanceof TimeStampVector times && Math.abs(times.get(row)) == Long.MAX_VALUE) {
            return infinity(times.get(row));
        }
        if (vector instanceof TimeMicroVector times && times.get(row) == Times.MICROS_PER_DAY) {
            return "24:00:00";
        }
        return Values.toText(requireNonNull(VectorValues.read(vector, type, row)));
    }

    private static String infinity(long sign) {
        return sign < 0 ? "-infinity" : "infinity";
    }

    private void write(JsonGenerator out, ValueVector vector, ColumnType type, int row) throws IOException {
        if (vector.isNull(row)) {
            out.writeNull();
        } else if (type instanceof ColumnType.Scalar scalar) {
            writeScalar(out, vector, scalar, row);
        } else if (type instanceof ColumnType.Decimal) {
            out.writeNumber(((DecimalVector) vector).getObject(row).toPlainString());
        } else if (type instanceof ColumnType.StructOf struct) {
            out.writeStartObject();
            for (int i = 0; i < struct.members().size(); i++) {
                ColumnType.Member member = struct.members().get(i);
                out.writeFieldName(member.name());
                write(out, ((StructVector) vector).getChildByOrdinal(i), member.type(), row);
            }
            out.writeEndObject();
        } else {
            writeRepeated(out, (ListVector) vector, type, row);
        }
    }

    private void writeRepeated(JsonGenerator out, ListVector vector, ColumnType type, int row) throws IOException {
        int end = vector.getElementEndIndex(row);
        if (type instanceof ColumnType.MapOf map) {
            StructVector entries = (StructVector) vector.getDataVector();
            out.writeStartObject();
            for (int i = vector.getElementStartIndex(row); i < end; i++) {
                out.writeFieldName(text(entries.getChildByOrdinal(0), map.key(), i));
                write(out, entries.getChildByOrdinal(1), map.value(), i);
            }
            out.writeEndObject();
        } else {
            out.writeStartArray();
            for (int i = vector.getElementStartIndex(row); i < end; i++) {
                write(out, vector.getDataVector(), ((ColumnType.ListOf) type).element(), i);
            }
            out.writeEndArray();
        }
    }

    private void writeScalar(JsonGenerator out, ValueVector vector, ColumnType.Scalar type, int row)
            throws IOException {
        switch (type) {
            case BOOLEAN -> out.writeBoolean(((BitVector) vector).get(row) != 0);
            case TINYINT, SMALLINT, INTEGER, BIGINT -> out.writeNumber(((BaseIntVector) vector).getValueAsLong(row));
            case FLOAT -> out.writeNumber(((Float4Vector) vector).get(row));
            case DOUBLE -> out.writeNumber(((Float8Vector) vector).get(row));
            case JSON -> {
                if (embedsJson) {
                    writeEmbedded(out, text(vector, type, row));
                } else {
                    out.writeString(text(vector, type, row));
                }
            }
            case VARCHAR, UUID -> writeText(out, ((VarCharVector) vector).get(row));
            case BLOB, DATE, TIME, TIMESTAMP, TIMESTAMPTZ -> out.writeString(text(vector, type, row));
        }
    }

    private static void writeText(JsonGenerator out, byte[] utf8) throws IOException {
        if (out.getOutputTarget() instanceof OutputStream) {
            out.writeUTF8String(utf8, 0, utf8.length);
        } else {
            out.writeString(new String(utf8, UTF_8));
        }
    }

    /** DuckDB takes some text for JSON that other parsers do not. That goes out as a string. */
    private static void writeEmbedded(JsonGenerator out, String json) throws IOException {
        String line;
        try (JsonParser parser = JsonValues.parser(json)) {
            line = parser.nextToken() == null ? null : JsonValues.copy(parser);
        } catch (JsonProcessingException notStrict) {
            line = null;
        }
        if (line == null || !Values.isUnicode(line)) {
            out.writeString(json);
        } else {
            out.writeRawValue(line);
        }
    }
}
