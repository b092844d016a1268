package dev.forebay.cluster.peer;

import dev.forebay.client.wire.FlightMethods;
import dev.forebay.client.wire.Frame;
import dev.forebay.client.wire.ReceivedFrame;
import dev.forebay.model.error.ErrorCode;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import org.apache.arrow.memory.BufferAllocator;

/**
 * What travels between nodes. Every exchange is one gRPC stream of Flight frames in each direction. Its headers name the
 * subject, and each frame's note is one letter for its kind followed by JSON.
 */
final class PeerProtocol {
    static final String SERVICE = "forebay.Peers";
    static final String CALL = "Call";
    static final String CONVERSE = "Converse";

    /** Answered by the network thread, so that busy handlers do not look like silence. Both ends tell their load. */
    static final String PING = "Ping";

    static final Metadata.Key<String> SUBJECT = Metadata.Key.of("subject", Metadata.ASCII_STRING_MARSHALLER);
    static final Metadata.Key<String> CLUSTER = Metadata.Key.of("cluster", Metadata.ASCII_STRING_MARSHALLER);
    static final Metadata.Key<String> LOAD = Metadata.Key.of("load", Metadata.ASCII_STRING_MARSHALLER);

    static final String MESSAGE = "M";
    static final String SCHEMA = "S";
    static final String FAILURE = "F";

    private PeerProtocol() {}

    /** The last frame of a handler that threw. */
    record Failure(ErrorCode code, String message) {}

    /** Said by each side before a conversation's handler runs. */
    record Greeting() {}

    record Arrival(ReceivedFrame frame, int bytes) {}

    static MethodDescriptor<Frame, Arrival> asCaller(String method, BufferAllocator allocator) {
        return describe(method, sending(), new Receiving(allocator));
    }

    static MethodDescriptor<Arrival, Frame> asHandler(String method, BufferAllocator allocator) {
        return describe(method, new Receiving(allocator), sending());
    }

    private static <Q, A> MethodDescriptor<Q, A> describe(
            String method, MethodDescriptor.Marshaller<Q> up, MethodDescriptor.Marshaller<A> down) {
        return MethodDescriptor.newBuilder(up, down)
                .setType(MethodDescriptor.MethodType.BIDI_STREAMING)
                .setFullMethodName(MethodDescriptor.generateFullMethodName(SERVICE, method))
                .build();
    }

    private static MethodDescriptor.Marshaller<Frame> sending() {
        return FlightMethods.putAsClient().getRequestMarshaller();
    }

    private static final class Receiving implements MethodDescriptor.Marshaller<Arrival> {
        private final MethodDescriptor.Marshaller<ReceivedFrame> frames;

        Receiving(BufferAllocator allocator) {
            frames = FlightMethods.getAsClient(allocator).getResponseMarshaller();
        }

        @Override
        public InputStream stream(Arrival arrival) {
            throw new IllegalStateException("This end of the stream only receives frames");
        }

        @Override
        public Arrival parse(InputStream stream) {
            try {
                int bytes = stream.available();
                return new Arrival(frames.parse(stream), bytes);
            } catch (IOException unreadable) {
                throw new UncheckedIOException(unreadable);
            }
        }
    }
}
