package dev.forebay.master.state;

/** The master's log, as one node has it. */
public interface Decisions {
    /** Always the same object. It can lag behind other nodes' decisions. */
    MasterState state();

    /** Brings {@link #state} up to every decision that was made before the call. */
    MasterState sync();

    /**
     * Gives the decision's number once it is durable and in {@link #state}. Throws {@code CONFLICT} if its premises do not
     * hold, and {@code NOT_OWNER} if its maker does not own what it is about. After any other error it may yet be made.
     */
    long decide(Decision decision);
}
