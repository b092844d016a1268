package dev.forebay.client;

/** What a streaming writer promises of a batch that it has to send again. */
public enum Delivery {
    /** The server remembers the writer's last batch, and drops a repeat. */
    EXACTLY_ONCE,

    /** The server remembers nothing, so a repeat may be stored too, even behind later batches. */
    AT_LEAST_ONCE
}
