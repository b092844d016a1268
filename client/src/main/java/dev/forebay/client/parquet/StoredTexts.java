package dev.forebay.client.parquet;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.forebay.model.batch.Allocators;
import dev.forebay.model.batch.ArrowSchemas;
import dev.forebay.model.table.ColumnType;
import dev.forebay.model.table.ColumnType.Scalar;
import dev.forebay.model.value.VectorValues;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.HexFormat;
import java.util.Map;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.FieldVector;

/** Reads what the lake stores as text, in DuckDB's spelling: a TIME, and the key of a map. */
final class StoredTexts {
    private static final Map<String, Double> NOT_FINITE = Map.of(
            "inf", Double.POSITIVE_INFINITY, "-inf", Double.NEGATIVE_INFINITY, "nan", Double.NaN, "-nan", Double.NaN);

    private StoredTexts() {}

    static PlainValues parse(PlainValues texts, int count, ColumnType type, int widthBytes) {
        if (type == Scalar.BLOB) {
            return unescaped(texts, count);
        }
        byte[] values = new byte[Math.multiplyExact(count, widthBytes)];
        if (type == Scalar.BOOLEAN) {
            for (int i = 0; i < count; i++) {
                values[i] = (byte) (Boolean.parseBoolean(text(texts, i)) ? 1 : 0);
            }
            return PlainValues.fixed(values, 0);
        }
        try (BufferAllocator allocator = Allocators.root();
                FieldVector vector = ArrowSchemas.field("value", type).createVector(allocator)) {
            vector.setInitialCapacity(count);
            vector.allocateNew();
            for (int i = 0; i < count; i++) {
                String text = text(texts, i);
                Double special = NOT_FINITE.get(text);
                VectorValues.write(vector, type, i, special != null ? special : text);
            }
            vector.getDataBuffer().getBytes(0, values);
        }
        return PlainValues.fixed(values, 0);
    }

    private static String text(PlainValues texts, int index) {
        return new String(texts.bytes, texts.starts[index], texts.length(index), UTF_8);
    }

    /** A byte that is not plain ASCII, and a backslash, is spelled as a backslash, an x and two hex digits. */
    private static PlainValues unescaped(PlainValues texts, int count) {
        ByteBuffer blobs =
                ByteBuffer.allocate(texts.starts[count] - texts.starts[0]).order(ByteOrder.LITTLE_ENDIAN);
        for (int i = 0; i < count; i++) {
            String text = text(texts, i);
            int header = blobs.position();
            blobs.putInt(0);
            int at = 0;
            while (at < text.length()) {
                boolean escaped = text.charAt(at) == '\\';
                blobs.put((byte) (escaped ? HexFormat.fromHexDigits(text, at + 2, at + 4) : text.charAt(at)));
                at += escaped ? 4 : 1;
            }
            blobs.putInt(header, blobs.position() - header - Integer.BYTES);
        }
        return PlainValues.variable(blobs.array(), 0, count);
    }
}
