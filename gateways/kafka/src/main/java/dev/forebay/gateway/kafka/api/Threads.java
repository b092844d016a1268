package dev.forebay.gateway.kafka.api;

import java.util.concurrent.Executor;
import java.util.concurrent.ScheduledExecutorService;

/**
 * The gateway's threads.
 *
 * @param workers those that run handlers, which may block
 * @param timer whose tasks must not block
 */
public record Threads(Executor workers, ScheduledExecutorService timer) {}
