package dev.forebay.sources.run;

import dev.forebay.master.sources.Source;
import dev.forebay.model.service.SourceComparison;
import java.util.List;
import java.util.Optional;

/** One kind of other system, with one source's options. Making one checks the options, and connects to nothing. */
public interface Connector {
    /** Tries the other system, and refuses with the fix if it cannot be used. */
    void check();

    /** Takes rows in until {@link SourceRun#check} or anything else throws. The next run begins at the last commit. */
    void run(SourceRun run);

    /** Removes what the source has made in the other system. No run commits any more. */
    void release(Source source);

    /** Refuses if it cannot copy this table again. Empty stands for all. */
    void checkResync(Optional<String> table);

    /**
     * @param tables live ones, by their names in the other system
     * @param catchUp waits until the mirrors have all that the other system has now
     */
    List<SourceComparison> verify(Source source, List<String> tables, Runnable catchUp, Runnable check);
}
