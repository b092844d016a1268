package dev.forebay.cluster.peer;

/** A question that one node can ask another. Both of its types travel as JSON. */
public record PeerCall<Q, A>(String name, Class<Q> question, Class<A> answer) {}
