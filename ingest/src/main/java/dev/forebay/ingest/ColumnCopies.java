package dev.forebay.ingest;

import org.apache.arrow.vector.BaseIntVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.TimeStampVector;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.VariableWidthFieldVector;
import org.apache.arrow.vector.dictionary.DictionaryProvider;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.jspecify.annotations.Nullable;

/** The conversions that common producers need, a column at a time and with no boxed value. */
final class ColumnCopies {
    private ColumnCopies() {}

    /** False, with the target partly written, if this is not such a conversion or a value does not survive it. */
    static boolean copy(FieldVector source, FieldVector target, int rows, DictionaryProvider dictionaries) {
        boolean encoded = source.getField().getDictionary() != null;
        FieldVector values = encoded ? ForeignTypes.dictionary(source.getField(), dictionaries) : source;
        ValueCopy copy = valueCopy(values, target);
        if (copy == null) {
            return false;
        }
        for (int row = 0; row < rows; row++) {
            if (source.isNull(row)) {
                continue;
            }
            long from = encoded ? ((BaseIntVector) source).getValueAsLong(row) : row;
            if (from < 0
                    || from >= values.getValueCount()
                    || !(values.isNull((int) from) || copy.copy((int) from, row))) {
                return false;
            }
        }
        target.setValueCount(rows);
        return true;
    }

    private interface ValueCopy {
        boolean copy(int from, int to);
    }

    private static @Nullable ValueCopy valueCopy(FieldVector values, FieldVector target) {
        ArrowType type = values.getField().getType();
        if (type instanceof ArrowType.Int integer && target instanceof BaseIntVector) {
            return (from, to) -> {
                long number = ((BaseIntVector) values).getValueAsLong(from);
                return (number >= 0 || integer.getIsSigned()) && WholeNumbers.write(target, to, number);
            };
        }
        if (type instanceof ArrowType.Timestamp timestamp && target instanceof TimeStampVector) {
            long nanosPerUnit =
                    ForeignTypes.unit(timestamp.getUnit()).getDuration().toNanos();
            long factor = Math.max(1, nanosPerUnit / 1000);
            long divisor = Math.max(1, 1000 / nanosPerUnit);
            return (from, to) -> {
                long time = ((TimeStampVector) values).get(from);
                boolean exact = time % divisor == 0 && time * factor / factor == time;
                return exact && WholeNumbers.write(target, to, time / divisor * factor);
            };
        }
        if (ForeignTypes.isText(type) && target instanceof VarCharVector texts) {
            return (from, to) -> {
                texts.setSafe(to, ((VariableWidthFieldVector) values).get(from));
                return true;
            };
        }
        return null;
    }
}
