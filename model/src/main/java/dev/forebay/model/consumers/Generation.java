package dev.forebay.model.consumers;

import java.util.List;

/**
 * What a member learns once all have joined.
 *
 * @param subscriptions of every member, for the leader; empty for the others
 * @param assigned whether the assignments are already made
 */
public record Generation(int number, String protocol, String leader, List<Subscribed> subscriptions, boolean assigned) {
    public record Subscribed(String member, String instance, Opaque subscription) {}
}
