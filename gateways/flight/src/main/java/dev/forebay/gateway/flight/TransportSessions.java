package dev.forebay.gateway.flight;

import static java.util.Objects.requireNonNull;

import dev.forebay.model.session.Session;
import dev.forebay.model.session.Sessions;
import io.grpc.Attributes;
import io.grpc.Grpc;
import io.grpc.ServerCall;
import io.grpc.ServerTransportFilter;
import java.net.InetSocketAddress;
import org.jspecify.annotations.Nullable;

/** Gives each connection a session. */
final class TransportSessions extends ServerTransportFilter {
    private static final Attributes.Key<Session> SESSION = Attributes.Key.create("forebay-session");

    private final Sessions sessions;

    TransportSessions(Sessions sessions) {
        this.sessions = sessions;
    }

    static Session of(ServerCall<?, ?> call) {
        return requireNonNull(call.getAttributes().get(SESSION));
    }

    @Override
    public Attributes transportReady(Attributes transport) {
        InetSocketAddress remote = (InetSocketAddress) requireNonNull(transport.get(Grpc.TRANSPORT_ATTR_REMOTE_ADDR));
        Session session = sessions.open("flight", remote.getAddress().getHostAddress(), remote.getPort());
        return transport.toBuilder().set(SESSION, session).build();
    }

    /** @param transport null if it never became ready */
    @Override
    public void transportTerminated(@Nullable Attributes transport) {
        Session session = transport == null ? null : transport.get(SESSION);
        if (session != null) {
            session.close();
        }
    }
}
