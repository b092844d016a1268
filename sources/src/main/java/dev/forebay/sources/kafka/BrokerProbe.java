package dev.forebay.sources.kafka;

import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/**
 * Tries the bootstrap servers before Kafka's clients do. Those report a wrong address only as a time-out, and take another
 * protocol's first bytes for the size of a buffer to allocate.
 */
final class BrokerProbe {
    private static final int TIMEOUT_MILLIS = 5000;
    private static final int MAX_ANSWER_BYTES = 1 << 20;

    /** ApiVersions in version 0, with no client id. Every broker answers it, also before a login. */
    private static final byte[] REQUEST = {0, 0, 0, 10, 0, 18, 0, 0, 0, 0, 0, 1, -1, -1};

    private BrokerProbe() {}

    /** Returns once one of them answers. */
    static void check(ClientSettings settings) {
        List<String> failures = new ArrayList<>();
        for (InetSocketAddress server : settings.servers()) {
            try (Socket socket = new Socket()) {
                socket.connect(new InetSocketAddress(server.getHostString(), server.getPort()), TIMEOUT_MILLIS);
                socket.setSoTimeout(TIMEOUT_MILLIS);
                if (settings.usesTls() || speaksKafka(socket)) {
                    return;
                }
                failures.add(nameOf(server)
                        + " does not answer in Kafka's plain protocol, and may need 'kafka.security.protocol'");
            } catch (IOException failure) {
                failures.add("%s: %s"
                        .formatted(
                                nameOf(server),
                                failure instanceof UnknownHostException ? "no such host" : failure.getMessage()));
            }
        }
        throw new ForebayException(
                ErrorCode.UNAVAILABLE, "Kafka cannot be reached; check 'servers'. " + String.join("; ", failures));
    }

    private static boolean speaksKafka(Socket socket) throws IOException {
        socket.getOutputStream().write(REQUEST);
        byte[] start = socket.getInputStream().readNBytes(Integer.BYTES);
        int size = start.length < Integer.BYTES ? -1 : ByteBuffer.wrap(start).getInt();
        return size > 0 && size <= MAX_ANSWER_BYTES && socket.getInputStream().readNBytes(size).length == size;
    }

    private static String nameOf(InetSocketAddress server) {
        return server.getHostString() + ":" + server.getPort();
    }
}
