package dev.forebay.master.jobs;

import dev.forebay.lake.DataFile;
import dev.forebay.model.error.ForebayException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** What a worker asks of the master. A task only stages files, so nothing rests on a worker noticing that it is late. */
public interface Leases {
    /**
     * Empty if no task comes in time.
     *
     * @param leastThreads a worker that holds this many leases gets another only for a CALL or a large backlog. With 0 it gets none, and is only heard from.
     */
    Optional<Lease> take(String worker, int leastThreads, Duration maxWait) throws InterruptedException;

    /** False if the task is no longer wanted from this worker, which should then stop it and report the failure. */
    boolean renew(String lease);

    /** Ignored if the lease has expired. */
    void done(String lease, List<DataFile> staged);

    /** Ignored if the lease has expired. {@code CANCELLED} gives the task back, and is not held against it. */
    void failed(String lease, ForebayException cause);
}
