package dev.forebay.client;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.protobuf.ByteString;
import dev.forebay.client.wire.FlightMethods;
import dev.forebay.client.wire.Json;
import dev.forebay.client.wire.ReceivedFrame;
import dev.forebay.client.wire.Request;
import dev.forebay.client.wire.RequestJson;
import dev.forebay.client.wire.Statuses;
import dev.forebay.model.batch.Allocators;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import io.grpc.CallOptions;
import io.grpc.ConnectivityState;
import io.grpc.ManagedChannel;
import io.grpc.MethodDescriptor;
import io.grpc.netty.NettyChannelBuilder;
import java.net.URI;
import java.net.URISyntaxException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.apache.arrow.flight.impl.Flight;
import org.apache.arrow.flight.impl.FlightServiceGrpc;
import org.apache.arrow.memory.BufferAllocator;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The channel to one server, which connects again by itself, and the memory of what arrives over it. */
final class Connection implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Connection.class);
    private static final int MAX_PORT = 65_535;

    private final String address;
    private final ManagedChannel channel;
    private final BufferAllocator allocator;
    private final Duration retryLimit;

    Connection(String url, Duration retryLimit) {
        URI uri = parse(url);
        int port = uri.getScheme().equals("http") ? uri.getPort() + 1 : uri.getPort();
        if (uri.getPort() < 1 || port > MAX_PORT) {
            throw notAnAddress(url);
        }
        this.address = url + (port == uri.getPort() ? "" : " (Flight port " + port + ")");
        this.retryLimit = retryLimit;
        allocator = Allocators.root();
        channel = NettyChannelBuilder.forAddress(uri.getHost(), port)
                .usePlaintext()
                .proxyDetector(target -> null)
                .disableServiceConfigLookUp()
                .disableRetry()
                .directExecutor()
                .keepAliveTime(20, TimeUnit.SECONDS)
                .keepAliveTimeout(30, TimeUnit.SECONDS)
                .maxInboundMessageSize(Integer.MAX_VALUE)
                .maxInboundMetadataSize(Statuses.MAX_TRAILER_BYTES)
                .build();
    }

    BufferAllocator allocator() {
        return allocator;
    }

    Duration retryLimit() {
        return retryLimit;
    }

    /** Starts a call. {@code onEvent} runs on a network thread whenever the call's state changes. */
    <Q, A> Call<Q, A> call(MethodDescriptor<Q, A> method, Runnable onEvent) {
        if (channel.isShutdown()) {
            throw new ForebayException(ErrorCode.CANCELLED, "The client is closed");
        }
        // In its back-off the channel fails every call at once, even if the server has come back.
        if (channel.getState(false) == ConnectivityState.TRANSIENT_FAILURE) {
            channel.enterIdle();
        }
        return Call.start(channel.newCall(method, CallOptions.DEFAULT), address, onEvent);
    }

    Call<Flight.Ticket, ReceivedFrame> get(Request request) {
        Flight.Ticket ticket = Flight.Ticket.newBuilder()
                .setTicket(ByteString.copyFrom(RequestJson.write(request)))
                .build();
        checkSize("request", ticket.getSerializedSize());
        Call<Flight.Ticket, ReceivedFrame> call = call(FlightMethods.getAsClient(allocator), () -> {});
        call.send(ticket);
        call.finishSending();
        return call;
    }

    /** The server can only reset the stream of a message that is too large, which would look like a broken connection. */
    static void checkSize(String what, int bytes) {
        if (bytes > FlightMethods.MAX_MESSAGE_BYTES) {
            throw new ForebayException(
                    ErrorCode.LIMIT_EXCEEDED,
                    "A %s of %d bytes is over the limit of %d MiB for one message"
                            .formatted(what, bytes, FlightMethods.MAX_MESSAGE_BYTES >> 20));
        }
    }

    List<JsonNode> act(String type, JsonNode body) {
        try (Call<Flight.Action, Flight.Result> call = call(FlightServiceGrpc.getDoActionMethod(), () -> {})) {
            call.send(Flight.Action.newBuilder()
                    .setType(type)
                    .setBody(ByteString.copyFrom(Json.write(body)))
                    .build());
            call.finishSending();
            List<JsonNode> results = new ArrayList<>();
            for (Flight.Result result = call.take(); result != null; result = call.take()) {
                results.add(Json.read(result.getBody().toByteArray()));
            }
            return results;
        }
    }

    @Override
    public void close() {
        try {
            channel.shutdownNow().awaitTermination(10, TimeUnit.SECONDS);
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
        }
        // Another thread may still be reading a batch: freeing it under that thread would crash the process.
        if (allocator.getAllocatedMemory() == 0) {
            allocator.close();
        } else {
            LOG.warn("The client was closed with {} bytes of batches still open", allocator.getAllocatedMemory());
        }
    }

    private static URI parse(String url) {
        try {
            URI uri = new URI(url);
            boolean known = "http".equals(uri.getScheme()) || "grpc".equals(uri.getScheme());
            if (known
                    && uri.getHost() != null
                    && uri.getRawUserInfo() == null
                    && uri.getRawQuery() == null
                    && uri.getPath().matches("/?")) {
                return uri;
            }
            throw notAnAddress(url);
        } catch (URISyntaxException malformed) {
            throw notAnAddress(url);
        }
    }

    private static ForebayException notAnAddress(String url) {
        return new ForebayException(
                ErrorCode.INVALID_ARGUMENT,
                "'%s' is not a server address: write http://HOST:PORT, or grpc://HOST:FLIGHT_PORT".formatted(url));
    }
}
