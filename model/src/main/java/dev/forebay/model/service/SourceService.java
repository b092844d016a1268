package dev.forebay.model.service;

import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The sources that fill tables from other systems. A call that waits runs {@code check}, which throws once it is to stop. */
public interface SourceService {
    /** Begins the name under which a source has its transactions. */
    String WRITER_PREFIX = "forebay.source.";

    /** Tries the other system first, and returns once the source has started. */
    void create(String name, Map<String, String> options, boolean ifNotExists, Runnable check);

    void alter(String name, Map<String, String> set, List<String> reset);

    /** Once a source is paused, it commits nothing. */
    void setPaused(String name, boolean paused);

    /** Its tables stay, and take writes. Without {@code force} it must be able to remove what it made in the other system. */
    void drop(String name, boolean ifExists, boolean force);

    /** Sorted by name. */
    List<SourceStatus> list();

    /** Waits until the source's tables have all that the other system had at the call. */
    void sync(String name, Runnable check);

    /** Copies one table again, or all, and waits for that. The table is named as on either side. */
    void resync(String name, Optional<String> table, Runnable check);

    List<SourceComparison> verify(String name, Optional<String> table, Runnable check);
}
