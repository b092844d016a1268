package dev.forebay.master.jobs;

import dev.forebay.model.error.ForebayException;
import dev.forebay.model.service.Job;
import dev.forebay.model.table.TableName;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The jobs that wait or run, and the latest that have ended. It is kept in memory only. */
public final class JobHistory {
    static final int MOST_ENDED = 1000;

    private final Clock clock;
    private final Set<TrackedJob> open = new HashSet<>();
    private final Deque<Job> ended = new ArrayDeque<>();
    private long nextId = 1;

    public JobHistory(Clock clock) {
        this.clock = Clock.tick(clock, Duration.ofMillis(1));
    }

    /** Lists a job whose tasks go to workers, for as long as {@code work} runs and afterwards with its outcome. */
    public void track(TableName table, String kind, Consumer<TrackedJob> work) {
        TrackedJob job = begin(table, kind);
        try {
            work.accept(job);
        } catch (RuntimeException | Error e) {
            ForebayException failure = ForebayException.from(e);
            end(job, failure);
            throw failure;
        }
        end(job, null);
    }

    /** As {@link #track}, for a job that the master does itself. */
    public void trackOwn(TableName table, String kind, Runnable work) {
        track(table, kind, job -> {
            job.started("master", 1);
            work.run();
        });
    }

    /** Forgets a table's jobs of one kind that went well, so that routine work does not crowd out all else. */
    public synchronized void forgetDone(TableName table, String kind) {
        ended.removeIf(job ->
                job.error() == null && job.kind().equals(kind) && job.table().equals(table));
    }

    /** Oldest first. */
    public synchronized List<Job> jobs() {
        return Stream.concat(ended.stream(), open.stream().map(TrackedJob::row))
                .sorted(Comparator.comparingLong(Job::id))
                .toList();
    }

    private synchronized TrackedJob begin(TableName table, String kind) {
        TrackedJob job = new TrackedJob(nextId++, table, kind, clock.instant());
        open.add(job);
        return job;
    }

    private synchronized void end(TrackedJob job, @Nullable ForebayException failure) {
        job.end(clock.instant(), failure);
        open.remove(job);
        ended.add(job.row());
        if (ended.size() > MOST_ENDED) {
            ended.remove();
        }
    }
}
