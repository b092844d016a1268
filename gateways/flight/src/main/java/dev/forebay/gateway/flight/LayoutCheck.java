package dev.forebay.gateway.flight;

import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.vector.BitVectorHelper;
import org.apache.arrow.vector.TypeLayout;
import org.apache.arrow.vector.compression.NoCompressionCodec;
import org.apache.arrow.vector.ipc.message.ArrowFieldNode;
import org.apache.arrow.vector.ipc.message.ArrowRecordBatch;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;

/**
 * Proves that a foreign batch's lengths and offsets stay inside its buffers. It runs before the batch is loaded into
 * vectors, since Arrow's loader already follows offsets and the table server reads memory with no bounds check.
 */
final class LayoutCheck {
    /** For a column or its elements. Some layouts take no bytes for a value, so the message size does not bound it. */
    private static final int MAX_VALUES = 64 << 20;

    private static final int VIEW_BYTES = 16;
    private static final int INLINE_VIEW_BYTES = 12;

    private final Iterator<ArrowFieldNode> nodes;
    private final Iterator<ArrowBuf> buffers;
    private final Iterator<Long> variadicCounts;
    private String column = "";

    private LayoutCheck(ArrowRecordBatch batch) {
        nodes = batch.getNodes().iterator();
        buffers = batch.getBuffers().iterator();
        variadicCounts = Objects.requireNonNullElse(batch.getVariadicBufferCounts(), List.<Long>of())
                .iterator();
    }

    static void check(ArrowRecordBatch batch, List<Field> fields) {
        if (batch.getBodyCompression().getCodec() != NoCompressionCodec.COMPRESSION_TYPE) {
            throw new ForebayException(ErrorCode.UNSUPPORTED, "Compressed Arrow batches are not supported");
        }
        LayoutCheck check = new LayoutCheck(batch);
        for (Field field : fields) {
            check.column = field.getName();
            check.require(check.field(field).getLength() == batch.getLength(), "its length is not the batch's");
        }
        check.require(!check.nodes.hasNext() && !check.buffers.hasNext(), "more buffers follow than the schema has");
    }

    private ArrowFieldNode field(Field field) {
        ArrowFieldNode node = next(nodes);
        long length = node.getLength();
        require(length >= 0 && length <= MAX_VALUES, "its length is out of range");
        require(node.getNullCount() >= 0 && node.getNullCount() <= length, "its null count is out of range");
        ArrowType type = field.getType();
        if (type instanceof ArrowType.Null) {
            return node;
        }
        ArrowBuf validity = next(buffers);
        boolean leftOut = validity.capacity() == 0 && node.getNullCount() == 0;
        require(leftOut || validity.capacity() >= (length + 7) / 8, "its validity buffer is too short");
        switch (type.getTypeID()) {
            case Utf8, Binary ->
                require(lastOffset(length, 4) <= next(buffers).capacity(), "an offset is past its data");
            case LargeUtf8, LargeBinary ->
                require(lastOffset(length, 8) <= next(buffers).capacity(), "an offset is past its data");
            case Utf8View, BinaryView -> views(length, validity);
            case List, Map -> elements(field, lastOffset(length, 4));
            case LargeList -> elements(field, lastOffset(length, 8));
            case FixedSizeList -> elements(field, length * ((ArrowType.FixedSizeList) type).getListSize());
            case Struct -> {
                for (Field member : field.getChildren()) {
                    require(field(member).getLength() == length, "a member's length is not the struct's");
                }
            }
            default -> {
                long bits =
                        TypeLayout.getTypeLayout(type).getBufferLayouts().get(1).getTypeBitWidth();
                require(
                        bits > 0 && next(buffers).capacity() >= (length * bits + 7) / 8,
                        "its data buffer is too short");
            }
        }
        return node;
    }

    private void elements(Field list, long count) {
        require(count >= 0 && count <= field(list.getChildren().get(0)).getLength(), "an offset is past its elements");
    }

    private long lastOffset(long length, int width) {
        ArrowBuf offsets = next(buffers);
        if (length == 0 && offsets.capacity() == 0) {
            return 0;
        }
        require(offsets.capacity() >= (length + 1) * width, "its offset buffer is too short");
        long previous = 0;
        for (long i = 0; i <= length; i++) {
            long offset = width == 4 ? offsets.getInt(i * 4) : offsets.getLong(i * 8);
            require(offset >= previous, "its offsets are negative or fall");
            previous = offset;
        }
        return previous;
    }

    private void views(long length, ArrowBuf validity) {
        ArrowBuf views = next(buffers);
        require(views.capacity() >= length * VIEW_BYTES, "its view buffer is too short");
        List<ArrowBuf> data = new ArrayList<>();
        for (long count = next(variadicCounts); count > 0; count--) {
            data.add(next(buffers));
        }
        for (int row = 0; row < length; row++) {
            long at = (long) row * VIEW_BYTES;
            if (validity.capacity() > 0 && BitVectorHelper.get(validity, row) == 0) {
                // The view of a NULL may hold anything.
                views.setZero(at, VIEW_BYTES);
            }
            int size = views.getInt(at);
            require(size >= 0, "a view has a negative length");
            if (size > INLINE_VIEW_BYTES) {
                int index = views.getInt(at + 8);
                long start = views.getInt(at + 12);
                require(
                        index >= 0
                                && index < data.size()
                                && start >= 0
                                && start + size <= data.get(index).capacity(),
                        "a view is past its data");
            }
        }
    }

    private <T> T next(Iterator<T> items) {
        require(items.hasNext(), "it has too few buffers");
        return items.next();
    }

    private void require(boolean holds, String otherwise) {
        if (!holds) {
            throw new ForebayException(
                    ErrorCode.INVALID_ARGUMENT,
                    "Malformed Arrow batch at column '%s': %s".formatted(column, otherwise));
        }
    }
}
