package dev.forebay.sources.capture;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.sources.run.SourceRun;
import io.debezium.embedded.Connect;
import io.debezium.engine.DebeziumEngine;
import io.debezium.engine.RecordChangeEvent;
import io.debezium.engine.format.ChangeEventFormat;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Properties;
import java.util.TreeMap;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.connect.source.SourceRecord;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A database's log, read by the Debezium engine on threads of its own. */
final class ChangeLog implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(ChangeLog.class);
    private static final Duration GLANCE = Duration.ofMillis(100);
    private static final Duration LONGEST_START = Duration.ofMinutes(5);
    private static final Duration LONGEST_STOP = Duration.ofSeconds(5);
    private static final Duration BETWEEN_RELEASES = Duration.ofMillis(500);

    private static final Map<String, String> SETTINGS = Map.ofEntries(
            Map.entry("offset.storage", StartOffsets.class.getName()),
            Map.entry("offset.flush.interval.ms", "0"),
            Map.entry("record.processing.threads", "1"),
            // A restart of its own would begin within a transaction.
            Map.entry("errors.max.retries", "0"),
            Map.entry("provide.transaction.metadata", "true"),
            Map.entry("skipped.operations", "none"),
            Map.entry("tombstones.on.delete", "false"),
            Map.entry("extended.headers.enabled", "false"),
            Map.entry("event.converting.failure.handling.mode", "fail"),
            Map.entry("converters", "text"),
            Map.entry("poll.interval.ms", "20"),
            Map.entry("max.batch.size", "1024"),
            Map.entry("max.queue.size", "4096"),
            Map.entry("max.queue.size.in.bytes", Integer.toString(16 << 20)));

    private final LogFormat format;
    private final LogRecords records;
    private final DebeziumEngine<RecordChangeEvent<SourceRecord>> engine;
    private final Thread thread;
    private final BlockingQueue<List<LogEvent>> batches = new ArrayBlockingQueue<>(2);
    private final CompletableFuture<ForebayException> ended = new CompletableFuture<>();

    /** The engine's thread alone uses these two: some boundaries that are yet to be committed, and when the last was noted. */
    private final TreeMap<Long, RecordChangeEvent<SourceRecord>> unreleased = new TreeMap<>();

    private long notedNanos = System.nanoTime();
    private volatile long committed;
    private volatile boolean closed;
    private long silentUntilNanos = System.nanoTime() + LONGEST_START.toNanos();

    /** Debezium cannot make sense of what the log holds, such as a table whose shape it has never seen. */
    static final class Unreadable extends ForebayException {
        private static final long serialVersionUID = 1L;

        Unreadable(String message, @Nullable Throwable cause) {
            super(ErrorCode.UNAVAILABLE, message, cause);
        }
    }

    /** Takes the format over. */
    ChangeLog(LogFormat format, SourceRun run) {
        this.format = format;
        records = new LogRecords(format);
        // The engine registers its metrics under this name, so no two may share it.
        String name = "forebay-" + run.source().token() + "-" + run.epoch();
        Properties settings = new Properties();
        settings.putAll(SETTINGS);
        settings.putAll(format.settings());
        settings.putAll(Map.of("name", name, "topic.prefix", name));
        settings.put(
                StartOffsets.SETTING,
                new ObjectMapper().valueToTree(format.startOffset()).toString());
        engine = DebeziumEngine.create(ChangeEventFormat.of(Connect.class))
                .using(settings)
                .using((succeeded, message, failure) -> ended.complete(failureOf(message, failure)))
                .notifying(this::take)
                .build();
        thread = new Thread(engine, name);
        thread.setDaemon(true);
        thread.start();
    }

    LogFormat format() {
        return format;
    }

    /** Empty if nothing came in time. */
    List<LogEvent> poll(Duration maxWait) {
        try {
            List<LogEvent> events = batches.poll(maxWait.toNanos(), TimeUnit.NANOSECONDS);
            if (events != null) {
                silentUntilNanos = System.nanoTime() + format.longestSilence().toNanos();
                return events;
            }
        } catch (InterruptedException e) {
            throw ForebayException.interrupted(e);
        }
        if (ended.isDone()) {
            throw ended.join();
        } else if (System.nanoTime() - silentUntilNanos > 0) {
            throw new ForebayException(ErrorCode.UNAVAILABLE, "The database has stopped sending its log");
        }
        return List.of();
    }

    /** The database need not keep its log up to here. */
    void release(long position) {
        committed = position;
    }

    @Override
    public void close() {
        closed = true;
        Thread closer = new Thread(this::stopEngine, "forebay-log-stop");
        closer.setDaemon(true);
        closer.start();
        try (format) {
            closer.join(LONGEST_STOP.toMillis());
        } catch (InterruptedException e) {
            throw ForebayException.interrupted(e);
        }
    }

    /** It refuses to stop while it starts. */
    private void stopEngine() {
        while (thread.isAlive()) {
            try {
                engine.close();
            } catch (IOException | RuntimeException notNow) {
                LOG.trace("The engine is asked again", notNow);
            }
            LockSupport.parkNanos(GLANCE.toNanos() / 10);
        }
    }

    private void take(
            List<RecordChangeEvent<SourceRecord>> batch,
            DebeziumEngine.RecordCommitter<RecordChangeEvent<SourceRecord>> committer)
            throws InterruptedException {
        List<LogEvent> events = new ArrayList<>();
        for (RecordChangeEvent<SourceRecord> each : batch) {
            records.read(each.record(), event -> {
                events.add(event);
                if (event instanceof LogEvent.Boundary boundary
                        && System.nanoTime() - notedNanos > BETWEEN_RELEASES.toNanos()) {
                    notedNanos = System.nanoTime();
                    unreleased.put(boundary.position(), each);
                }
            });
        }
        boolean taken = batch.isEmpty();
        while (!taken && !closed) {
            taken = batches.offer(events, GLANCE.toNanos(), TimeUnit.NANOSECONDS);
        }
        NavigableMap<Long, RecordChangeEvent<SourceRecord>> due = unreleased.headMap(committed, true);
        if (!due.isEmpty()) {
            committer.markProcessed(due.lastEntry().getValue());
            committer.markBatchFinished();
            due.clear();
        }
    }

    private static ForebayException failureOf(String message, @Nullable Throwable failure) {
        Throwable cause = failure;
        while (cause != null
                && cause.getCause() != null
                && !(cause instanceof ForebayException || cause instanceof SQLException)) {
            cause = cause.getCause();
        }
        String reason = cause == null
                ? message
                : cause instanceof Error || cause.getMessage() == null ? cause.toString() : cause.getMessage();
        String said = "The log cannot be read: "
                + reason.lines().findFirst().orElse("").replaceFirst("\\.$", "");
        boolean isOfConnection =
                cause instanceof SQLException || cause instanceof IOException || cause instanceof ForebayException;
        return isOfConnection
                ? new ForebayException(ErrorCode.UNAVAILABLE, said, failure)
                : new Unreadable(said, failure);
    }
}
