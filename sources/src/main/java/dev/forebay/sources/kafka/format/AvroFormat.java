package dev.forebay.sources.kafka.format;

import dev.forebay.model.value.Values;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Avro in Confluent's framing: a zero byte, the id of the writer's schema in four more, and the datum. */
public final class AvroFormat implements RecordFormat {
    private static final int HEADER_BYTES = 5;

    private final SchemaRegistry registry;

    public AvroFormat(SchemaRegistry registry) {
        this.registry = registry;
    }

    @Override
    public Change read(byte[] value) {
        if (!isFramed(value)) {
            throw Cells.bad("it does not begin with a zero byte and a schema's id, as Avro with a registry does");
        }
        AvroSchema schema = schemaOf(value);
        Fields row = schema.row();
        Object datum = AvroDatum.read(schema, value, HEADER_BYTES);
        return schema.isEnvelope() ? Envelope.open(datum, row) : Change.insert(row.with(datum));
    }

    /** Many topics of Avro have keys of plain text. */
    @Override
    public @Nullable Object readKey(byte[] key) {
        return isFramed(key) ? AvroDatum.read(schemaOf(key), key, HEADER_BYTES) : new JsonFormat().readKey(key);
    }

    @Override
    public String keyText(byte[] key) {
        Object value = isFramed(key) ? readKey(key) : new JsonFormat().keyText(key);
        return value == null || value instanceof Map<?, ?> || value instanceof List<?>
                ? JsonTree.write(value)
                : Values.toText(value);
    }

    private AvroSchema schemaOf(byte[] framed) {
        return registry.schema(ByteBuffer.wrap(framed).getInt(1));
    }

    private static boolean isFramed(byte[] bytes) {
        return bytes.length >= HEADER_BYTES && bytes[0] == 0;
    }
}
