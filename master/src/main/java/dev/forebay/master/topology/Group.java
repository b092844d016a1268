package dev.forebay.master.topology;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A replicated log, and the tables whose changes it carries.
 *
 * @param founders the members that began the log, until it has had an owner
 * @param replicas the members that are to hold it
 * @param home the member that leads it when it can
 * @param owner the member that last claimed it, in that term of the log
 * @param epoch the number of the decision that granted that claim
 */
public record Group(
        int id,
        List<String> founders,
        List<String> replicas,
        String home,
        @Nullable String owner,
        long term,
        long epoch,
        boolean takesTables) {
    /** The only group of a single node. */
    public static final int FIRST = 1;

    public Group {
        founders = List.copyOf(founders);
        replicas = List.copyOf(replicas);
    }
}
