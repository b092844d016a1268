package dev.forebay.ingest;

import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.vector.BaseFixedWidthVector;
import org.apache.arrow.vector.BaseLargeVariableWidthVector;
import org.apache.arrow.vector.BaseVariableWidthVector;
import org.apache.arrow.vector.BitVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.complex.FixedSizeListVector;
import org.apache.arrow.vector.complex.LargeListVector;
import org.apache.arrow.vector.complex.ListVector;
import org.apache.arrow.vector.dictionary.DictionaryProvider;
import org.apache.arrow.vector.types.pojo.ArrowType;

/** Checks that the buffers of a vector from outside hold the rows that it claims, before anything reads them. */
final class BufferChecks {
    private BufferChecks() {}

    static void check(FieldVector vector, long rows, DictionaryProvider dictionaries) {
        int count = vector.getValueCount();
        require(count >= rows, vector);
        if (count == 0 || vector.getField().getType() instanceof ArrowType.Null) {
            return;
        }
        require(vector.getValidityBuffer().capacity() * 8 >= count, vector);
        long childRows = count;
        if (vector instanceof BaseFixedWidthVector fixed) {
            long bits = fixed instanceof BitVector ? 1 : fixed.getTypeWidth() * 8L;
            require(fixed.getDataBuffer().capacity() * 8 >= bits * count, vector);
        } else if (vector instanceof BaseVariableWidthVector || vector instanceof BaseLargeVariableWidthVector) {
            long end = lastOffset(vector, vector instanceof BaseVariableWidthVector ? 4 : 8);
            require(end <= vector.getDataBuffer().capacity(), vector);
        } else if (vector instanceof ListVector || vector instanceof LargeListVector) {
            childRows = lastOffset(vector, vector instanceof ListVector ? 4 : 8);
        } else if (vector instanceof FixedSizeListVector lists) {
            childRows *= lists.getListSize();
        }
        for (FieldVector child : vector.getChildrenFromFields()) {
            check(child, childRows, dictionaries);
        }
        if (vector.getField().getDictionary() != null) {
            check(ForeignTypes.dictionary(vector.getField(), dictionaries), 0, dictionaries);
        }
    }

    private static long lastOffset(FieldVector vector, int width) {
        ArrowBuf offsets = vector.getOffsetBuffer();
        long end = (vector.getValueCount() + 1L) * width;
        require(offsets.capacity() >= end, vector);
        long last = 0;
        for (long at = 0; at < end; at += width) {
            long offset = width == 4 ? offsets.getInt(at) : offsets.getLong(at);
            require(offset >= last, vector);
            last = offset;
        }
        return last;
    }

    private static void require(boolean holds, FieldVector vector) {
        if (!holds) {
            throw new ForebayException(
                    ErrorCode.INVALID_ARGUMENT,
                    "The Arrow buffers of '%s' do not hold the rows that they claim".formatted(vector.getName()));
        }
    }
}
