package dev.forebay.lake.outside;

import dev.forebay.model.table.ColumnType;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import org.apache.arrow.vector.BigIntVector;
import org.apache.arrow.vector.BitVector;
import org.apache.arrow.vector.DateDayVector;
import org.apache.arrow.vector.DecimalVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.Float4Vector;
import org.apache.arrow.vector.Float8Vector;
import org.apache.arrow.vector.IntVector;
import org.apache.arrow.vector.TimeStampVector;
import org.apache.arrow.vector.VarBinaryVector;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.complex.ListVector;
import org.apache.arrow.vector.complex.MapVector;
import org.apache.arrow.vector.complex.StructVector;
import org.apache.avro.LogicalType;
import org.apache.avro.LogicalTypes;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericFixed;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.util.Utf8;
import org.jspecify.annotations.Nullable;

/** The Arrow form of one Avro type. It judges no value: that is done later, as for Parquet. */
record AvroColumn(ColumnType type, Writer writer) {
    private static final long MICROS_PER_MILLI = 1000;

    /** Stores a value that is not null. */
    interface Writer {
        void write(FieldVector vector, int row, Object value);
    }

    static AvroColumn of(Schema schema) {
        return of(schema, 0);
    }

    void write(FieldVector vector, int row, @Nullable Object value) {
        if (value != null) {
            writer.write(vector, row, value);
        }
    }

    static byte[] bytesOf(Object value) {
        if (value instanceof GenericFixed fixed) {
            return fixed.bytes();
        }
        ByteBuffer buffer = ((ByteBuffer) value).duplicate();
        byte[] bytes = new byte[buffer.remaining()];
        buffer.get(bytes);
        return bytes;
    }

    private static AvroColumn of(Schema schema, int depth) {
        if (depth > ColumnType.MAX_NESTING) {
            return text();
        }
        LogicalType logical = schema.getLogicalType();
        if (logical instanceof LogicalTypes.Decimal decimal
                && decimal.getPrecision() <= ColumnType.Decimal.MAX_PRECISION) {
            return new AvroColumn(
                    new ColumnType.Decimal(decimal.getPrecision(), decimal.getScale()),
                    (vector, row, value) -> ((DecimalVector) vector).setBigEndianSafe(row, bytesOf(value)));
        }
        return switch (schema.getType()) {
            case UNION -> {
                List<Schema> branches = schema.getTypes().stream()
                        .filter(branch -> branch.getType() != Schema.Type.NULL)
                        .toList();
                yield branches.size() == 1 ? of(branches.get(0), depth) : text();
            }
            case ARRAY -> list(of(schema.getElementType(), depth + 1));
            case MAP -> map(of(schema.getValueType(), depth + 1));
            case RECORD -> schema.getFields().isEmpty() ? text() : struct(schema, depth);
            case STRING, ENUM, NULL -> text();
            default -> scalar(schema.getType(), logical == null ? "" : logical.getName());
        };
    }

    private static AvroColumn scalar(Schema.Type type, String logical) {
        if (logical.contains("timestamp")) {
            long factor = logical.endsWith("millis") ? MICROS_PER_MILLI : 1;
            return new AvroColumn(
                    logical.startsWith("local") ? ColumnType.Scalar.TIMESTAMP : ColumnType.Scalar.TIMESTAMPTZ,
                    (vector, row, value) ->
                            ((TimeStampVector) vector).setSafe(row, Math.multiplyExact((Long) value, factor)));
        }
        if (logical.equals("date")) {
            return new AvroColumn(
                    ColumnType.Scalar.DATE,
                    (vector, row, value) -> ((DateDayVector) vector).setSafe(row, (Integer) value));
        }
        return switch (type) {
            case BOOLEAN ->
                new AvroColumn(
                        ColumnType.Scalar.BOOLEAN,
                        (vector, row, value) -> ((BitVector) vector).setSafe(row, (Boolean) value ? 1 : 0));
            case INT ->
                new AvroColumn(
                        ColumnType.Scalar.INTEGER,
                        (vector, row, value) -> ((IntVector) vector).setSafe(row, (Integer) value));
            case LONG ->
                new AvroColumn(
                        ColumnType.Scalar.BIGINT,
                        (vector, row, value) -> ((BigIntVector) vector).setSafe(row, (Long) value));
            case FLOAT ->
                new AvroColumn(
                        ColumnType.Scalar.FLOAT,
                        (vector, row, value) -> ((Float4Vector) vector).setSafe(row, (Float) value));
            case DOUBLE ->
                new AvroColumn(
                        ColumnType.Scalar.DOUBLE,
                        (vector, row, value) -> ((Float8Vector) vector).setSafe(row, (Double) value));
            default ->
                new AvroColumn(
                        ColumnType.Scalar.BLOB,
                        (vector, row, value) -> ((VarBinaryVector) vector).setSafe(row, bytesOf(value)));
        };
    }

    /** Also stands for the types that no column of ours can have. */
    private static AvroColumn text() {
        return new AvroColumn(ColumnType.Scalar.VARCHAR, (vector, row, value) -> {
            Utf8 text = value instanceof Utf8 encoded ? encoded : new Utf8(value.toString());
            ((VarCharVector) vector).setSafe(row, text.getBytes(), 0, text.getByteLength());
        });
    }

    private static AvroColumn list(AvroColumn element) {
        return new AvroColumn(new ColumnType.ListOf(element.type), (vector, row, value) -> {
            ListVector list = (ListVector) vector;
            int next = list.startNewValue(row);
            for (Object item : (List<?>) value) {
                element.write(list.getDataVector(), next++, item);
            }
            list.endValue(row, ((List<?>) value).size());
        });
    }

    private static AvroColumn map(AvroColumn values) {
        AvroColumn keys = text();
        return new AvroColumn(new ColumnType.MapOf(keys.type, values.type), (vector, row, value) -> {
            MapVector map = (MapVector) vector;
            StructVector entries = (StructVector) map.getDataVector();
            int next = map.startNewValue(row);
            for (Map.Entry<?, ?> entry : ((Map<?, ?>) value).entrySet()) {
                entries.setIndexDefined(next);
                keys.write((FieldVector) entries.getChildByOrdinal(0), next, entry.getKey());
                values.write((FieldVector) entries.getChildByOrdinal(1), next++, entry.getValue());
            }
            map.endValue(row, ((Map<?, ?>) value).size());
        });
    }

    private static AvroColumn struct(Schema schema, int depth) {
        List<AvroColumn> members = schema.getFields().stream()
                .map(field -> of(field.schema(), depth + 1))
                .toList();
        ColumnType type = new ColumnType.StructOf(schema.getFields().stream()
                .map(field -> new ColumnType.Member(field.name(), members.get(field.pos()).type))
                .toList());
        return new AvroColumn(type, (vector, row, value) -> {
            StructVector struct = (StructVector) vector;
            struct.setIndexDefined(row);
            for (int i = 0; i < members.size(); i++) {
                members.get(i).write((FieldVector) struct.getChildByOrdinal(i), row, ((GenericRecord) value).get(i));
            }
        });
    }
}
