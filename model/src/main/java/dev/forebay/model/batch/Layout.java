package dev.forebay.model.batch;

import java.util.List;
import java.util.Map;
import org.apache.arrow.vector.types.FloatingPointPrecision;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;

/** How the values of one Arrow field lie in memory. A map is a list of structs. */
public record Layout(Kind kind, List<Layout> children) {
    /** Dates, times and timestamps are integers here. */
    public enum Kind {
        BIT(0),
        INT8(1),
        INT16(2),
        INT32(4),
        INT64(8),
        FLOAT32(4),
        FLOAT64(8),
        DECIMAL(16),
        BYTES(0),
        LIST(0),
        STRUCT(0);

        final int widthBytes;

        Kind(int widthBytes) {
            this.widthBytes = widthBytes;
        }

        /** 0 unless it is fixed, and a whole number. */
        public int widthBytes() {
            return widthBytes;
        }

        boolean hasOffsets() {
            return this == BYTES || this == LIST;
        }
    }

    public static List<Layout> of(Schema schema) {
        return of(schema.getFields());
    }

    static List<Layout> of(List<Field> fields) {
        return fields.stream()
                .map(field -> new Layout(kindOf(field.getType()), of(field.getChildren())))
                .toList();
    }

    static Kind kindOf(ArrowType type) {
        return switch (type.getTypeID()) {
            case Bool -> Kind.BIT;
            case Int ->
                switch (((ArrowType.Int) type).getBitWidth()) {
                    case 8 -> Kind.INT8;
                    case 16 -> Kind.INT16;
                    case 32 -> Kind.INT32;
                    default -> Kind.INT64;
                };
            case Date -> Kind.INT32;
            case Time, Timestamp -> Kind.INT64;
            case FloatingPoint ->
                ((ArrowType.FloatingPoint) type).getPrecision() == FloatingPointPrecision.SINGLE
                        ? Kind.FLOAT32
                        : Kind.FLOAT64;
            case Decimal -> Kind.DECIMAL;
            case Utf8, Binary -> Kind.BYTES;
            case List, Map -> Kind.LIST;
            case Struct -> Kind.STRUCT;
            default -> throw new IllegalArgumentException("No column type has the Arrow type " + type);
        };
    }
}
