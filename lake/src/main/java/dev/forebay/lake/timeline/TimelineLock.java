package dev.forebay.lake.timeline;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.forebay.disk.FileStatus;
import dev.forebay.lake.layout.Checksums;
import dev.forebay.lake.layout.HoodieProperties;
import dev.forebay.lake.layout.TableContext;
import dev.forebay.lake.storage.DurableFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The lock file of Hudi's {@code FileSystemBasedLockProvider}, under which writers choose their instant and completion
 * times. Stock writers can break it, so it only makes races rare, and no promise rests on it. That is also why we go
 * on without it rather than wait long.
 */
final class TimelineLock {
    private static final Logger LOG = LoggerFactory.getLogger(TimelineLock.class);
    private static final byte[] OURS = "forebay".getBytes(UTF_8);
    private static final Duration PAUSE = Duration.ofMillis(20);
    private static final int MOST_PAUSES = 150;

    private final DurableFiles files;
    private final Path file;
    private final Clock clock;
    private @Nullable Instant waitedFor;

    TimelineLock(TableContext context) {
        files = context.files();
        file = context.folder().lock();
        clock = context.resources().clock();
    }

    /** Says whether it got the lock. */
    boolean acquire() {
        try {
            for (int pauses = 0; !files.createIfAbsent(file, OURS); pauses++) {
                Optional<Instant> since = files.status(file).map(FileStatus::modified);
                if (isOurs()) {
                    return true;
                }
                if (pauses == MOST_PAUSES || (since.isPresent() && since.get().equals(waitedFor))) {
                    waitedFor = since.orElse(null);
                    return breakIfExpired(since) && files.createIfAbsent(file, OURS);
                }
                if (!breakIfExpired(since)) {
                    LockSupport.parkNanos(PAUSE.toNanos());
                }
            }
            return true;
        } catch (IOException failure) {
            LOG.debug("Going on without the lock {}", file, failure);
            return false;
        }
    }

    void release() {
        try {
            if (isOurs()) {
                files.disk().delete(file);
            }
        } catch (IOException failure) {
            LOG.debug("The lock {} stays until it is taken again or expires", file, failure);
        }
    }

    /** One process of ours commits to a table, so such a lock is this one's, or was left by a crash. */
    private boolean isOurs() throws IOException {
        return files.readIfPresent(file)
                .filter(bytes -> Arrays.equals(bytes, OURS))
                .isPresent();
    }

    private boolean breakIfExpired(Optional<Instant> since) throws IOException {
        boolean expired = since.filter(
                        time -> time.plus(HoodieProperties.LOCK_EXPIRY).isBefore(clock.instant()))
                .isPresent();
        if (expired) {
            files.delete(Checksums.along(List.of(file)));
        }
        return expired;
    }
}
