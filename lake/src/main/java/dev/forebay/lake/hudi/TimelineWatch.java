package dev.forebay.lake.hudi;

import dev.forebay.disk.FileStatus;
import dev.forebay.disk.UriPath;
import dev.forebay.lake.storage.DurableFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** Spares an idle table the listing of its timeline, for as long as the folder's time of change stays the same. */
final class TimelineWatch {
    /** Two changes this close together can give a folder the same time, on the coarsest file systems. */
    static final Duration GRAIN = Duration.ofSeconds(2);

    /** A mounted object store may keep no times for its folders. */
    static final Duration LONGEST_TRUST = Duration.ofSeconds(30);

    private final DurableFiles files;
    private final Path folder;
    private final LongSupplier nanos;
    private @Nullable Instant changed;
    private long firstSeenNanos;
    private long trustedUntilNanos;

    TimelineWatch(DurableFiles files, Path folder, LongSupplier nanos) {
        this.files = files;
        this.folder = folder;
        this.nanos = nanos;
    }

    /** @param listing whether the folder holds news. It is not asked if it would say no again. */
    synchronized boolean hasNews(BooleanSupplier listing) throws IOException {
        Instant time = UriPath.isRemote(folder)
                ? null
                : files.status(folder).map(FileStatus::modified).orElse(null);
        long now = nanos.getAsLong();
        if (time == null || !time.equals(changed)) {
            changed = time;
            firstSeenNanos = now;
        } else if (now - trustedUntilNanos < 0) {
            return false;
        }
        trustedUntilNanos = now;
        boolean news = listing.getAsBoolean();
        if (!news && now - firstSeenNanos >= GRAIN.toNanos()) {
            trustedUntilNanos = now + LONGEST_TRUST.toNanos();
        }
        return news;
    }
}
