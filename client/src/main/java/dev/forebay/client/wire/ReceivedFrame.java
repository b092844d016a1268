package dev.forebay.client.wire;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.protobuf.CodedInputStream;
import com.google.protobuf.WireFormat;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import io.grpc.HasByteBuffer;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import org.apache.arrow.flatbuf.Message;
import org.apache.arrow.flatbuf.MessageHeader;
import org.apache.arrow.flight.impl.Flight;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.OutOfMemoryException;
import org.apache.arrow.vector.ipc.message.ArrowDictionaryBatch;
import org.apache.arrow.vector.ipc.message.ArrowRecordBatch;
import org.apache.arrow.vector.ipc.message.MessageSerializer;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/** One {@code FlightData} message as it arrived, its body copied once into Arrow memory and not yet looked at. */
public final class ReceivedFrame implements AutoCloseable {
    private final BufferAllocator allocator;
    private Flight.FlightDescriptor descriptor = Flight.FlightDescriptor.getDefaultInstance();
    private @Nullable Message header;
    private String note = "";
    private ArrowBuf body;
    private @Nullable ForebayException failure;

    private ReceivedFrame(BufferAllocator allocator) {
        this.allocator = allocator;
        body = allocator.getEmpty();
    }

    /** Never throws, since gRPC would hide the reason: {@link #check} does, on the thread that takes the frame. */
    static ReceivedFrame read(InputStream in, BufferAllocator allocator, int maxBytes) {
        ReceivedFrame frame = new ReceivedFrame(allocator);
        try {
            for (int first = in.read(); first >= 0; first = in.read()) {
                int tag = CodedInputStream.readRawVarint32(first, in);
                int length = CodedInputStream.readRawVarint32(in.read(), in);
                if (WireFormat.getTagWireType(tag) != WireFormat.WIRETYPE_LENGTH_DELIMITED
                        || length < 0
                        || length > maxBytes) {
                    throw new IOException("a field has a wrong type or length");
                }
                frame.readField(WireFormat.getTagFieldNumber(tag), in, length);
            }
        } catch (OutOfMemoryException full) {
            frame.failure = ForebayException.from(full);
        } catch (IOException | RuntimeException malformed) {
            frame.failure = new ForebayException(
                    ErrorCode.INVALID_ARGUMENT, "Not a FlightData message: " + malformed.getMessage(), malformed);
        }
        return frame;
    }

    /** Throws if the message could not be read. */
    public void check() {
        if (failure != null) {
            throw failure;
        }
    }

    public Flight.FlightDescriptor descriptor() {
        return descriptor;
    }

    /** The application metadata, as text. */
    public String note() {
        return note;
    }

    /** One of the constants of {@link MessageHeader}. */
    public byte kind() {
        return header == null ? MessageHeader.NONE : header.headerType();
    }

    public Message header() {
        return requireNonNull(header);
    }

    public Schema schema() {
        return MessageSerializer.deserializeSchema(header());
    }

    /** Slices of the body, which the caller closes. */
    public ArrowRecordBatch batch() throws IOException {
        return handOverBody(MessageSerializer.deserializeRecordBatch(header(), body));
    }

    /** Slices of the body, which the caller closes. */
    public ArrowDictionaryBatch dictionary() throws IOException {
        return handOverBody(MessageSerializer.deserializeDictionaryBatch(header(), body));
    }

    @Override
    public void close() {
        body.close();
    }

    /** Arrow has released our reference to the body, which only the slices now keep alive. */
    private <T> T handOverBody(T slices) {
        body = allocator.getEmpty();
        return slices;
    }

    private void readField(int field, InputStream in, int length) throws IOException {
        switch (field) {
            case Flight.FlightData.FLIGHT_DESCRIPTOR_FIELD_NUMBER ->
                descriptor = Flight.FlightDescriptor.parseFrom(readBytes(in, length));
            case Flight.FlightData.DATA_HEADER_FIELD_NUMBER ->
                header = length == 0 ? null : Message.getRootAsMessage(ByteBuffer.wrap(readBytes(in, length)));
            case Flight.FlightData.APP_METADATA_FIELD_NUMBER -> note = new String(readBytes(in, length), UTF_8);
            case Flight.FlightData.DATA_BODY_FIELD_NUMBER -> readBody(in, length);
            default -> in.skipNBytes(length);
        }
    }

    private void readBody(InputStream in, int length) throws IOException {
        ArrowBuf next = allocator.buffer(length);
        body.close();
        body = next;
        int filled = 0;
        while (filled < length) {
            ByteBuffer direct =
                    in instanceof HasByteBuffer source && source.byteBufferSupported() ? source.getByteBuffer() : null;
            int count = Math.min(length - filled, direct == null ? 1 << 16 : direct.remaining());
            if (direct == null) {
                body.setBytes(filled, readBytes(in, count));
            } else {
                body.setBytes(filled, direct.slice(direct.position(), count));
                in.skipNBytes(count);
            }
            filled += count;
        }
        // Whatever the allocator added by rounding is not the sender's to point at.
        body = body.slice(0, length);
    }

    private static byte[] readBytes(InputStream in, int length) throws IOException {
        byte[] bytes = in.readNBytes(length);
        if (bytes.length < length) {
            throw new IOException("it is cut short");
        }
        return bytes;
    }
}
