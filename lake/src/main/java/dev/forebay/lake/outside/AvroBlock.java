package dev.forebay.lake.outside;

import dev.forebay.model.batch.ArrowSchemas;
import dev.forebay.model.error.ForebayException;
import java.io.DataInputStream;
import java.io.IOException;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.OutOfMemoryException;
import org.apache.arrow.vector.FieldVector;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.DecoderFactory;
import org.jspecify.annotations.Nullable;

/** An Avro data block: a version, a count, and each record after its length. */
final class AvroBlock extends DecodedBlock {
    private static final int MOST_RECORD_BYTES = 64 << 20;

    private final DataInputStream content;
    private final List<Schema.Field> fields;
    private final List<AvroColumn> columns;
    private final GenericDatumReader<GenericRecord> reader;
    private byte[] bytes = new byte[1024];
    private @Nullable BinaryDecoder decoder;
    private @Nullable GenericRecord record;
    private int recordsLeft = -1;

    private AvroBlock(DataInputStream content, Schema schema, List<AvroColumn> columns, BufferAllocator allocator) {
        super(
                schema.getFields().stream()
                        .map(field -> ArrowSchemas.field(
                                field.name(), columns.get(field.pos()).type()))
                        .toList(),
                allocator);
        this.content = content;
        this.columns = columns;
        fields = schema.getFields();
        reader = new GenericDatumReader<>(schema);
    }

    static AvroBlock open(DataInputStream content, String schemaText, BufferAllocator allocator) throws Unreadable {
        Schema schema = parseSchema(schemaText);
        if (schema.getType() != Schema.Type.RECORD || schema.getFields().isEmpty()) {
            throw new Unreadable("a block's schema is not that of a record");
        }
        List<AvroColumn> columns;
        try {
            columns = schema.getFields().stream()
                    .map(field -> AvroColumn.of(field.schema()))
                    .toList();
        } catch (ForebayException illegalType) {
            throw new Unreadable(illegalType.getMessage(), illegalType);
        }
        return new AvroBlock(content, schema, columns, allocator);
    }

    static Schema parseSchema(String text) throws Unreadable {
        try {
            return new Schema.Parser()
                    .setValidate(false)
                    .setValidateDefaults(false)
                    .parse(text);
        } catch (RuntimeException damage) {
            throw new Unreadable("its Avro schema is damaged", damage);
        }
    }

    @Override
    long decodeInto(List<FieldVector> vectors, int row) throws IOException, Unreadable {
        if (recordsLeft < 0) {
            content.skipNBytes(Integer.BYTES);
            recordsLeft = Math.max(0, content.readInt());
        }
        if (recordsLeft == 0) {
            return -1;
        }
        recordsLeft--;
        int length = content.readInt();
        if (length < 0 || length > MOST_RECORD_BYTES) {
            throw new Unreadable(
                    "an Avro record claims %d bytes, and the limit is %d".formatted(length, MOST_RECORD_BYTES));
        }
        if (length > bytes.length) {
            bytes = new byte[Math.max(length, 2 * bytes.length)];
        }
        content.readFully(bytes, 0, length);
        try {
            decoder = DecoderFactory.get().binaryDecoder(bytes, 0, length, decoder);
            record = reader.read(record, decoder);
            for (int i = 0; i < fields.size(); i++) {
                columns.get(i).write(vectors.get(i), row, record.get(i));
            }
        } catch (OutOfMemoryException passing) {
            throw passing;
        } catch (IOException | RuntimeException damage) {
            throw new Unreadable("an Avro record does not match its schema", damage);
        }
        return length;
    }
}
