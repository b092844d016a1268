package dev.forebay.model.consumers;

/** Where a group stands. */
public enum GroupPhase {
    EMPTY,
    /** It waits for its members to join the next generation. */
    JOINING,
    /** It waits for its leader to share out the work. */
    ASSIGNING,
    STABLE
}
