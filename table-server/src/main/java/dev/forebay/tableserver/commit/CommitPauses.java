package dev.forebay.tableserver.commit;

import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.tableserver.shard.Waits;
import java.time.Duration;
import java.util.HashSet;
import java.util.Set;

/** Holds a group's commits back while a copy cuts several groups at one decision. A pause ends by itself after a while. */
public final class CommitPauses {
    private static final Duration LONGEST = Duration.ofSeconds(3);
    private static final Duration LOOK_EVERY = Duration.ofMillis(50);

    // Guarded by this.
    private final Set<Pause> pauses = new HashSet<>();

    /** A commit that was admitted before has a number that the master has already given out. */
    synchronized Pause begin() {
        Pause pause = new Pause();
        pauses.add(pause);
        return pause;
    }

    /** Returns once this commit may be applied. */
    synchronized void awaitTurn(long number) {
        do {
            pauses.removeIf(
                    pause -> number > pause.admitted && System.nanoTime() - pause.sinceNanos > LONGEST.toNanos());
        } while (!Waits.until(this, () -> pauses.stream().allMatch(pause -> number <= pause.admitted), LOOK_EVERY));
    }

    /** One copy's pause. */
    public final class Pause implements AutoCloseable {
        private final long sinceNanos = System.nanoTime();
        private long admitted;

        public void admitThrough(long number) {
            synchronized (CommitPauses.this) {
                admitted = number;
                CommitPauses.this.notifyAll();
            }
        }

        /** Ends it, and throws {@code CONFLICT} if a commit has passed it. */
        public void finish() {
            if (!end()) {
                throw new ForebayException(
                        ErrorCode.CONFLICT, "The copy took too long to cut all its tables; try again");
            }
        }

        @Override
        public void close() {
            end();
        }

        private boolean end() {
            synchronized (CommitPauses.this) {
                CommitPauses.this.notifyAll();
                return pauses.remove(this);
            }
        }
    }
}
