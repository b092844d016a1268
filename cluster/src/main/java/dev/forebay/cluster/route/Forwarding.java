package dev.forebay.cluster.route;

import dev.forebay.cluster.owner.Owner;
import dev.forebay.cluster.peer.Conversation;
import dev.forebay.cluster.peer.Peers;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.service.NodeAddress;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Supplier;

/** Both ends of a request to the owner of a group. */
final class Forwarding {
    private final DecidedRoutes routes;
    private final Peers peers;

    /** The first message of each conversation. The request follows it. */
    record Addressee(int group) {}

    /** The serving side of one subject. */
    interface Handler<Q> {
        void serve(Owner owner, Q request, Conversation caller);
    }

    Forwarding(DecidedRoutes routes, Peers peers) {
        this.routes = routes;
        this.peers = peers;
    }

    DecidedRoutes routes() {
        return routes;
    }

    OwnerLink open(NodeAddress node, int group, String subject, Object request) {
        OwnerLink link = new OwnerLink(
                peers.converse(node, subject),
                node,
                () -> !routes.state().cluster().ownerOf(group).equals(Optional.of(node)));
        try {
            link.send(new Addressee(group));
            link.send(request);
            return link;
        } catch (RuntimeException | Error failure) {
            link.close();
            throw failure;
        }
    }

    <Q> void accept(String subject, Class<Q> type, Handler<Q> handler) {
        peers.accept(subject, caller -> {
            Owner owner = routes.asked(next(caller, Addressee.class).group());
            Q request = next(caller, type);
            at(owner, () -> {
                handler.serve(owner, request, caller);
                return true;
            });
        });
    }

    /** Runs a step of a local owner. One that fails because the owner has been stopped can go to its successor. */
    <T> T at(Owner owner, Supplier<T> step) {
        try {
            return step.get();
        } catch (ForebayException failure) {
            boolean cutShort = failure.code() == ErrorCode.UNAVAILABLE || failure.code() == ErrorCode.CANCELLED;
            if (cutShort && !routes.localOwnerOf(owner.group()).equals(Optional.of(owner))) {
                throw new ForebayException(ErrorCode.NOT_OWNER, failure.getMessage(), failure);
            }
            throw failure;
        }
    }

    /** Waits for as long as the caller lives. */
    static <T> T next(Conversation caller, Class<T> type) {
        Optional<T> message;
        do {
            message = caller.receive(type, Duration.ofMinutes(1));
        } while (message.isEmpty());
        return message.get();
    }
}
