package dev.forebay.gateway.kafka;

import java.io.DataInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Deque;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.ApiMessage;
import org.apache.kafka.common.requests.AbstractResponse;
import org.apache.kafka.common.requests.RequestHeader;
import org.apache.kafka.common.requests.RequestUtils;

/** One connection that sends exactly the requests and versions that a test gives it. */
public final class RawClient implements AutoCloseable {
    private final Socket socket = new Socket();
    private final Deque<RequestHeader> unanswered = new ArrayDeque<>();
    private int correlationId;

    public RawClient(int port) {
        try {
            socket.setSoTimeout((int) TestBroker.PATIENCE.toMillis());
            socket.setTcpNoDelay(true);
            socket.setReceiveBufferSize(64 << 10);
            socket.connect(new InetSocketAddress(InetAddress.getLoopbackAddress(), port));
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    /** With its size in front. */
    public static byte[] frame(ApiMessage request, int version, int correlationId) {
        RequestHeader header = headerOf(request, version, correlationId);
        ByteBuffer body = RequestUtils.serialize(header.data(), header.headerVersion(), request, (short) version);
        return ByteBuffer.allocate(Integer.BYTES + body.remaining())
                .putInt(body.remaining())
                .put(body)
                .array();
    }

    /** A frame of version 3 of a produce request with no transactional id, in one of the versions that had no such field. */
    public static byte[] olderProduce(byte[] frame, int version) {
        int clientIdAt = 12;
        int bodyAt =
                clientIdAt + Short.BYTES + Math.max(0, ByteBuffer.wrap(frame).getShort(clientIdAt));
        ByteBuffer older = ByteBuffer.allocate(frame.length - Short.BYTES).put(frame, 0, bodyAt);
        older.put(frame, bodyAt + Short.BYTES, older.remaining());
        return older.putInt(0, older.limit() - Integer.BYTES)
                .putShort(6, (short) version)
                .array();
    }

    public <A extends ApiMessage> A ask(ApiMessage request, int version, Class<A> answerType) {
        send(request, version);
        return receive(answerType);
    }

    public void send(ApiMessage request, int version) {
        unanswered.add(headerOf(request, version, ++correlationId));
        sendBytes(frame(request, version, correlationId));
    }

    public void sendBytes(byte[] bytes) {
        try {
            socket.getOutputStream().write(bytes);
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    /** Fails unless the next answer is to the oldest request that has had none. */
    public <A extends ApiMessage> A receive(Class<A> answerType) {
        return answerType.cast(AbstractResponse.parseResponse(receiveFrame(), unanswered.remove())
                .data());
    }

    public ByteBuffer receiveFrame() {
        try {
            DataInputStream in = new DataInputStream(socket.getInputStream());
            byte[] frame = new byte[in.readInt()];
            in.readFully(frame);
            return ByteBuffer.wrap(frame);
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    public boolean hasAnswer() throws IOException {
        return socket.getInputStream().available() > 0;
    }

    /** Waits for the next byte or the end. */
    public boolean isClosedByServer() throws IOException {
        try {
            return socket.getInputStream().read() < 0;
        } catch (SocketException reset) {
            return true;
        }
    }

    @Override
    public void close() {
        try {
            socket.close();
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    private static RequestHeader headerOf(ApiMessage request, int version, int correlationId) {
        return new RequestHeader(ApiKeys.forId(request.apiKey()), (short) version, "raw", correlationId);
    }
}
