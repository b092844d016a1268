package dev.forebay.cluster.copy;

import dev.forebay.cluster.owner.Owner;
import dev.forebay.cluster.owner.Owners;
import dev.forebay.cluster.owner.Routes;
import dev.forebay.cluster.peer.PeerCall;
import dev.forebay.cluster.peer.Peers;
import java.time.Duration;
import java.util.Optional;
import java.util.function.BiFunction;

/** Makes steps that run wherever a group is served. */
final class GroupCalls {
    private static final Duration MAX_WAIT = Duration.ofMinutes(10);

    private final Owners owners;
    private final Routes routes;
    private final Optional<Peers> peers;

    /** A question for a group's owner, in the form of {@link Messages}. */
    record Asked(int group, byte[] question) {}

    /** One such step. */
    interface Call<Q, A> {
        A ask(int group, Q question);
    }

    GroupCalls(Owners owners, Routes routes, Optional<Peers> peers) {
        this.owners = owners;
        this.routes = routes;
        this.peers = peers;
    }

    <Q, A> Call<Q, A> define(String name, Class<Q> questions, Class<A> answers, BiFunction<Owner, Q, A> step) {
        PeerCall<Asked, A> call = new PeerCall<>("recovery." + name, Asked.class, answers);
        peers.ifPresent(others -> others.answer(
                call, asked -> step.apply(owners.get(asked.group()), Messages.read(asked.question(), questions))));
        return (group, question) -> routes.toGroup(
                group,
                owner -> step.apply(owner, question),
                (node, asked) ->
                        peers.orElseThrow().call(node, call, new Asked(asked, Messages.write(question)), MAX_WAIT));
    }
}
