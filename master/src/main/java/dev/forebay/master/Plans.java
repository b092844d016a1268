package dev.forebay.master;

import dev.forebay.lake.DataFile;
import dev.forebay.model.error.ForebayException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** What a worker asks of the master. A table has one plan at a time, and each one taken must be reported on once. */
public interface Plans {
    /** The oldest plan that no worker has taken; empty if none comes in time. */
    Optional<Plan> takePlan(Duration maxWait) throws InterruptedException;

    /** The plan was carried out and wrote these files, which the master now commits. */
    void planDone(Plan plan, List<DataFile> files);

    /** The plan will be handed out again later. */
    void planFailed(Plan plan, ForebayException cause);
}
