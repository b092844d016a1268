package dev.forebay.gateway.metastore;

import dev.forebay.model.service.Backend;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.net.Socket;
import java.util.Optional;
import org.apache.thrift.TApplicationException;
import org.apache.thrift.TException;
import org.apache.thrift.TSerializable;
import org.apache.thrift.protocol.TBinaryProtocol;
import org.apache.thrift.protocol.TMessage;
import org.apache.thrift.protocol.TMessageType;
import org.apache.thrift.protocol.TProtocol;
import org.apache.thrift.protocol.TProtocolUtil;
import org.apache.thrift.protocol.TType;
import org.apache.thrift.transport.TIOStreamTransport;
import org.apache.thrift.transport.TTransportException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One client's connection: requests in Thrift's binary protocol, with no framing, answered in turn. */
final class Conversation {
    private static final Logger LOG = LoggerFactory.getLogger(Conversation.class);
    private static final int MAX_REQUEST_BYTES = 4 << 20;
    private static final int MAX_ELEMENTS = 100_000;
    private static final int MAX_DEPTH = 64;

    static {
        // Thrift's structs skip the fields that they do not know by recursion, with no limit but this one.
        TProtocolUtil.setMaxSkipDepth(MAX_DEPTH);
    }

    private final Calls calls;
    private int requestBytes;

    private Conversation(Calls calls) {
        this.calls = calls;
    }

    /** Returns when the client leaves, or sends what is no request. */
    static void hold(Socket socket, Backend backend, Places places) throws IOException {
        try {
            new Conversation(new Calls(new HiveCatalog(backend, places))).answerAll(socket);
        } catch (TTransportException ended) {
            LOG.debug("A metastore connection ended", ended);
        } catch (TException malformed) {
            LOG.warn(
                    "Closed a metastore connection that does not speak Thrift's binary protocol, without framing or SASL: {}",
                    malformed.getMessage());
        }
    }

    private void answerAll(Socket socket) throws IOException, TException {
        TIOStreamTransport transport =
                new TIOStreamTransport(
                        new BufferedInputStream(socket.getInputStream()),
                        new BufferedOutputStream(socket.getOutputStream())) {
                    @Override
                    public int read(byte[] buffer, int offset, int length) throws TTransportException {
                        int count = super.read(buffer, offset, length);
                        requestBytes += count;
                        if (requestBytes > MAX_REQUEST_BYTES) {
                            LOG.warn("Closed a metastore connection whose request is over {} bytes", MAX_REQUEST_BYTES);
                            throw new TTransportException("The request is too large");
                        }
                        return count;
                    }
                };
        TProtocol protocol = new TBinaryProtocol(transport, MAX_REQUEST_BYTES, MAX_ELEMENTS, true, true);
        while (!socket.isClosed()) {
            requestBytes = 0;
            answer(protocol);
        }
    }

    private void answer(TProtocol protocol) throws TException {
        TMessage request = protocol.readMessageBegin();
        TSerializable reply;
        try {
            reply = run(request.name, protocol);
        } catch (TApplicationException refusal) {
            reply = refusal;
        }
        protocol.readMessageEnd();
        protocol.writeMessageBegin(new TMessage(
                request.name,
                reply instanceof TApplicationException ? TMessageType.EXCEPTION : TMessageType.REPLY,
                request.seqid));
        reply.write(protocol);
        protocol.writeMessageEnd();
        protocol.getTransport().flush();
    }

    /** A client does not repeat a call that it is told is unknown, and may fall back on an older one. */
    private TSerializable run(String name, TProtocol protocol) throws TException {
        Optional<Call<?>> call = calls.find(name);
        if (call.isPresent()) {
            return call.get().run(protocol);
        }
        TProtocolUtil.skip(protocol, TType.STRUCT);
        throw new TApplicationException(
                TApplicationException.UNKNOWN_METHOD,
                "Forebay's metastore does not support " + name
                        + ". It only lists databases, tables and partitions; change them with Forebay's SQL");
    }
}
