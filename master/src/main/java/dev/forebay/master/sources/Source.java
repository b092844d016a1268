package dev.forebay.master.sources;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What the master keeps of one source. Its id, version, epoch and requests are the numbers of the decisions that made them.
 *
 * @param token names what it makes in the other system, where another cluster's source may have the same name
 * @param version changes with its options
 */
public record Source(
        String name,
        long id,
        String token,
        Map<String, String> options,
        long version,
        boolean paused,
        Lease lease,
        Requests requests,
        Progress progress) {

    /**
     * Who runs it. Only the present epoch can commit.
     *
     * @param beats counts the signs of life of its holders
     * @param failing whether nothing has been committed since the error
     */
    public record Lease(
            @Nullable String node,
            long epoch,
            long beats,
            @Nullable Failure error,
            boolean failing) {
        static final Lease NONE = new Lease(null, 0, 0, null, false);

        Lease vacated() {
            return new Lease(null, 0, beats + 1, error, false);
        }

        Lease after(@Nullable Failure failure, boolean nowFailing) {
            return new Lease(node, epoch, beats + 1, failure == null ? error : failure, nowFailing);
        }
    }

    /** Its message holds no secret. */
    public record Failure(long micros, String message) {}

    /**
     * What statements wait for.
     *
     * @param latest of any kind
     * @param resyncs the latest for each table, or under {@link #ALL} for the whole source
     */
    public record Requests(long latest, Map<String, Long> resyncs) {
        public static final String ALL = "";

        static final Requests NONE = new Requests(0, Map.of());

        public long resyncOf(String table) {
            return Math.max(resyncs.getOrDefault(table, 0L), resyncs.getOrDefault(ALL, 0L));
        }
    }

    Source with(Lease next) {
        return new Source(name, id, token, options, version, paused, next, requests, progress);
    }

    Source with(Requests next) {
        return new Source(name, id, token, options, version, paused, lease, next, progress);
    }

    Source with(Progress next) {
        return new Source(name, id, token, options, version, paused, lease, requests, next);
    }

    Source paused(boolean now) {
        return new Source(name, id, token, options, version, now, lease.vacated(), requests, progress);
    }

    @Override
    public String toString() {
        // The options hold secrets.
        return "Source " + name;
    }
}
