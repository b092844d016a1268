package dev.forebay.master;

import java.util.List;

/**
 * The threads of the background work, by kind, so that no kind can starve another. Tables whose flushes or polls are
 * failing have lanes of their own, where they wait only for each other.
 */
final class Lanes {
    private static final int FLUSH_THREADS =
            Math.max(2, Math.min(4, Runtime.getRuntime().availableProcessors() / 2));

    final GrowingPool flushes = new GrowingPool("forebay-flush", FLUSH_THREADS, FLUSH_THREADS);
    final GrowingPool failingFlushes = new GrowingPool("forebay-flush-retry", 2, 2);
    final GrowingPool polls = new GrowingPool("forebay-poll", 2, 64);
    final GrowingPool failingPolls = new GrowingPool("forebay-poll-retry", 1, 8);
    final GrowingPool intakes = new GrowingPool("forebay-intake", 2, 16);
    /** These plan and complete rewrites, and mostly wait for workers. */
    final GrowingPool rewrites = new GrowingPool("forebay-rewrite", 2, 32);

    final GrowingPool cleaning = new GrowingPool("forebay-clean", 1, 8);

    List<GrowingPool> all() {
        return List.of(flushes, failingFlushes, polls, failingPolls, intakes, rewrites, cleaning);
    }
}
