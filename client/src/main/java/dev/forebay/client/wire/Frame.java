package dev.forebay.client.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.protobuf.ByteString;
import com.google.protobuf.CodedOutputStream;
import com.google.protobuf.WireFormat;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.apache.arrow.flight.impl.Flight;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.VectorUnloader;
import org.apache.arrow.vector.ipc.message.ArrowRecordBatch;
import org.apache.arrow.vector.ipc.message.IpcOption;
import org.apache.arrow.vector.ipc.message.MessageSerializer;
import org.apache.arrow.vector.types.pojo.Schema;

/**
 * One encoded {@code FlightData} message on its way out. The frame of a batch only points at the batch's buffers, so
 * it must be sent or {@link #detach detached} before they change.
 */
public final class Frame {
    private static final int BODY_ALIGNMENT = 8;

    private final List<ByteBuffer> parts;

    private Frame(List<ByteBuffer> parts) {
        this.parts = parts;
    }

    /** The first message of a put. */
    public static Frame opening(Request request, Schema schema) {
        Flight.FlightDescriptor descriptor = Flight.FlightDescriptor.newBuilder()
                .setType(Flight.FlightDescriptor.DescriptorType.CMD)
                .setCmd(bytes(ByteBuffer.wrap(RequestJson.write(request))))
                .build();
        return of(withSchema(schema).setFlightDescriptor(descriptor));
    }

    public static Frame schema(Schema schema, String note) {
        return of(withSchema(schema).setAppMetadata(bytes(UTF_8.encode(note))));
    }

    /** A message that has only application metadata. */
    public static Frame note(String note) {
        return of(Flight.FlightData.newBuilder().setAppMetadata(bytes(UTF_8.encode(note))));
    }

    public static Frame batch(VectorSchemaRoot root, String note) {
        try (ArrowRecordBatch batch = new VectorUnloader(root).getRecordBatch()) {
            List<ByteBuffer> parts = new ArrayList<>();
            parts.add(ByteBuffer.wrap(Flight.FlightData.newBuilder()
                    .setDataHeader(bytes(MessageSerializer.serializeMetadata(batch, IpcOption.DEFAULT)))
                    .setAppMetadata(bytes(UTF_8.encode(note)))
                    .build()
                    .toByteArray()));
            parts.add(bodyTag(Math.toIntExact(batch.computeBodyLength())));
            for (ArrowBuf buffer : batch.getBuffers()) {
                int length = Math.toIntExact(buffer.readableBytes());
                parts.add(buffer.nioBuffer(buffer.readerIndex(), length));
                parts.add(ByteBuffer.allocate(Math.floorMod(-length, BODY_ALIGNMENT)));
            }
            return new Frame(parts);
        }
    }

    public int size() {
        return parts.stream().mapToInt(ByteBuffer::remaining).sum();
    }

    /** A copy that needs no Arrow memory, and can be sent any number of times. */
    public Frame detach() {
        ByteBuffer copy = ByteBuffer.allocate(size());
        parts.forEach(part -> copy.put(part.duplicate()));
        return new Frame(List.of(copy.flip()));
    }

    InputStream stream() {
        return new FrameStream(parts.stream().map(ByteBuffer::duplicate).toList(), size());
    }

    private static Flight.FlightData.Builder withSchema(Schema schema) {
        return Flight.FlightData.newBuilder()
                .setDataHeader(bytes(MessageSerializer.serializeMetadata(schema, IpcOption.DEFAULT)));
    }

    private static Frame of(Flight.FlightData.Builder message) {
        return new Frame(List.of(ByteBuffer.wrap(message.build().toByteArray())));
    }

    private static ByteString bytes(ByteBuffer source) {
        return ByteString.copyFrom(source);
    }

    private static ByteBuffer bodyTag(int bodyLength) {
        ByteBuffer tag = ByteBuffer.allocate(16);
        CodedOutputStream out = CodedOutputStream.newInstance(tag);
        try {
            out.writeTag(Flight.FlightData.DATA_BODY_FIELD_NUMBER, WireFormat.WIRETYPE_LENGTH_DELIMITED);
            out.writeUInt32NoTag(bodyLength);
            out.flush();
        } catch (IOException impossible) {
            throw new UncheckedIOException(impossible);
        }
        return tag.flip();
    }
}
