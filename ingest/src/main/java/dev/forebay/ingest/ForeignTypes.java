package dev.forebay.ingest;

import dev.forebay.model.batch.ArrowSchemas;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.ColumnType;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.dictionary.Dictionary;
import org.apache.arrow.vector.dictionary.DictionaryProvider;
import org.apache.arrow.vector.types.FloatingPointPrecision;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;

/** How the types of Arrow relate to those of columns. */
final class ForeignTypes {
    private static final String EXTENSION_KEY = "ARROW:extension:name";

    private ForeignTypes() {}

    /** The column type that holds the values of a field. */
    static ColumnType columnType(Field field, DictionaryProvider dictionaries) {
        return columnType(field, field.getName(), dictionaries, 0);
    }

    /** Refuses a field whose values no column can take. */
    static void checkReadable(Field field, String column, DictionaryProvider dictionaries) {
        columnType(field, column, dictionaries, 0);
    }

    /** Whether the buffers of one field mean the same under the other. All timestamps count from the epoch, UTC. */
    static boolean hasLayoutOf(Field source, Field target) {
        ArrowType type = source.getType();
        boolean sameType = type.equals(target.getType())
                || (type instanceof ArrowType.Timestamp timestamp
                        && timestamp.getUnit() == TimeUnit.MICROSECOND
                        && target.getType() instanceof ArrowType.Timestamp);
        if (!sameType || source.getDictionary() != null) {
            return false;
        }
        boolean isMap = type instanceof ArrowType.Map;
        List<Field> given = (isMap ? source.getChildren().get(0) : source).getChildren();
        List<Field> wanted = (isMap ? target.getChildren().get(0) : target).getChildren();
        return given.size() == wanted.size()
                && IntStream.range(0, given.size())
                        .allMatch(i -> hasLayoutOf(given.get(i), wanted.get(i))
                                && (!(type instanceof ArrowType.Struct)
                                        || wanted.get(i)
                                                .getName()
                                                .equals(given.get(i).getName())));
    }

    static FieldVector dictionary(Field encoded, DictionaryProvider dictionaries) {
        Dictionary dictionary = dictionaries.lookup(encoded.getDictionary().getId());
        if (dictionary == null) {
            throw new ForebayException(
                    ErrorCode.INVALID_ARGUMENT, "The dictionary of '%s' is missing".formatted(encoded.getName()));
        }
        return dictionary.getVector();
    }

    static boolean isText(ArrowType type) {
        return type instanceof ArrowType.Utf8
                || type instanceof ArrowType.LargeUtf8
                || type instanceof ArrowType.Utf8View;
    }

    static ChronoUnit unit(TimeUnit unit) {
        return switch (unit) {
            case SECOND -> ChronoUnit.SECONDS;
            case MILLISECOND -> ChronoUnit.MILLIS;
            case MICROSECOND -> ChronoUnit.MICROS;
            case NANOSECOND -> ChronoUnit.NANOS;
        };
    }

    private static ColumnType columnType(Field field, String column, DictionaryProvider dictionaries, int depth) {
        if (depth > 2 * ColumnType.MAX_NESTING) {
            throw new ForebayException(ErrorCode.LIMIT_EXCEEDED, "Column '%s' nests too deeply".formatted(column));
        }
        Function<Field, ColumnType> inner = child -> columnType(child, column, dictionaries, depth + 1);
        if (field.getDictionary() != null) {
            return inner.apply(dictionary(field, dictionaries).getField());
        }
        List<Field> children = field.getChildren();
        return switch (field.getType().getTypeID()) {
            case List, LargeList, FixedSizeList -> new ColumnType.ListOf(inner.apply(children.get(0)));
            case Map -> {
                List<Field> entry = children.get(0).getChildren();
                yield new ColumnType.MapOf(inner.apply(entry.get(0)), inner.apply(entry.get(1)));
            }
            case Struct ->
                new ColumnType.StructOf(children.stream()
                        .map(child -> new ColumnType.Member(child.getName(), inner.apply(child)))
                        .toList());
            default -> flatType(field, column);
        };
    }

    private static ColumnType flatType(Field field, String column) {
        ArrowType type = field.getType();
        String extension = field.getMetadata().getOrDefault(EXTENSION_KEY, "");
        return switch (type.getTypeID()) {
            case Bool -> ColumnType.Scalar.BOOLEAN;
            case Int -> integerType((ArrowType.Int) type);
            case FloatingPoint ->
                ((ArrowType.FloatingPoint) type).getPrecision() == FloatingPointPrecision.DOUBLE
                        ? ColumnType.Scalar.DOUBLE
                        : ColumnType.Scalar.FLOAT;
            case Decimal -> decimalType((ArrowType.Decimal) type);
            case Null, Utf8, LargeUtf8, Utf8View ->
                extension.equals("arrow.json")
                        ? ColumnType.Scalar.JSON
                        : ArrowSchemas.typeOf(field).orElse(ColumnType.Scalar.VARCHAR);
            case Binary, LargeBinary, BinaryView, FixedSizeBinary ->
                extension.equals("arrow.uuid") ? ColumnType.Scalar.UUID : ColumnType.Scalar.BLOB;
            case Date -> ColumnType.Scalar.DATE;
            case Time -> ColumnType.Scalar.TIME;
            case Timestamp ->
                ((ArrowType.Timestamp) type).getTimezone() == null
                        ? ColumnType.Scalar.TIMESTAMP
                        : ColumnType.Scalar.TIMESTAMPTZ;
            default ->
                throw new ForebayException(
                        ErrorCode.UNSUPPORTED,
                        "Column '%s' has the Arrow type %s, which no column can hold".formatted(column, type));
        };
    }

    private static ColumnType integerType(ArrowType.Int type) {
        return switch (type.getBitWidth() * (type.getIsSigned() ? 1 : 2)) {
            case 8 -> ColumnType.Scalar.TINYINT;
            case 16 -> ColumnType.Scalar.SMALLINT;
            case 32 -> ColumnType.Scalar.INTEGER;
            case 64 -> ColumnType.Scalar.BIGINT;
            default -> new ColumnType.Decimal(20, 0);
        };
    }

    /** A wider decimal gets the widest column; a value that needs more is then refused by its row. */
    private static ColumnType decimalType(ArrowType.Decimal type) {
        int scale = Math.max(0, type.getScale());
        long precision = Math.max(scale, (long) type.getPrecision() - Math.min(0, type.getScale()));
        int most = ColumnType.Decimal.MAX_PRECISION;
        return new ColumnType.Decimal((int) Math.min(precision, most), Math.min(scale, most));
    }
}
