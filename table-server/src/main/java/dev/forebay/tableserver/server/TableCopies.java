package dev.forebay.tableserver.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.forebay.lake.CopiedFile;
import dev.forebay.lake.LakeCopies;
import dev.forebay.log.Journal;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.DefinitionJson;
import dev.forebay.model.table.Position;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.table.TableId;
import dev.forebay.tableserver.commit.CommitFollower;
import dev.forebay.tableserver.commit.CommitPauses;
import dev.forebay.tableserver.entry.LogEntry;
import dev.forebay.tableserver.shard.Handover;
import dev.forebay.tableserver.shard.HostedTable;
import dev.forebay.tableserver.shard.LoggedEdit;
import dev.forebay.tableserver.shard.ShardStore;
import dev.forebay.tableserver.shard.StandbyGate;
import dev.forebay.tableserver.shard.TableImage;
import dev.forebay.tableserver.write.Appender;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.arrow.memory.BufferAllocator;
import org.jspecify.annotations.Nullable;

/** Gives copies of a group's tables while writes go on, and moves a standby's tables on to such copies. */
public final class TableCopies {
    private static final Duration LONGEST_WRITE = Duration.ofSeconds(30);

    private final ShardStore store;
    private final Sealer sealer;
    private final Appender appender;
    private final CommitFollower commits;
    private final Journal journal;
    private final BufferAllocator allocator;

    TableCopies(
            ShardStore store,
            Sealer sealer,
            Appender appender,
            CommitFollower commits,
            Journal journal,
            BufferAllocator allocator) {
        this.store = store;
        this.sealer = sealer;
        this.appender = appender;
        this.commits = commits;
        this.journal = journal;
        this.allocator = allocator;
    }

    /** How far a table has come. {@code version} changes whenever a copy of it would. */
    public record Progress(Position end, String version) {}

    /** One table at a cut. {@code lake} reads its files. */
    public record Copy(
            TableDefinition definition,
            Position flushed,
            Handover handover,
            List<CopiedFile> files,
            LakeCopies.Held lake) {}

    public LakeCopies lake() {
        return store.lake().copies();
    }

    public StandbyGate standby() {
        return store.standby();
    }

    public Progress progress(TableId id) {
        HostedTable table = store.table(id);
        Position end = table.end();
        TableDefinition definition = table.definition();
        String all = DefinitionJson.write(definition) + " " + end + " "
                + table.listedSegments().hashCode() + " " + table.clock().time().watermark() + " "
                + (definition.isAdopted() ? "" : inLake(table, lake()::version));
        return new Progress(end, UUID.nameUUIDFromBytes(all.getBytes(UTF_8)).toString());
    }

    /** Where fenced tables end, once they have the writes that were under way and each commit up to the fence's decision. */
    public List<Position> finalEnds(List<TableId> ids, long decided) {
        List<HostedTable> tables = ids.stream().map(store::table).toList();
        tables.forEach(table -> table.gate().awaitWriters(LONGEST_WRITE));
        commits.awaitApplied(tables, decided);
        journal.confirm();
        List<Position> ends = tables.stream().map(HostedTable::end).toList();
        tables.forEach(HostedTable::checkOpen);
        return ends;
    }

    public Position end(TableId table) {
        return store.table(table).end();
    }

    public Optional<Position> endIfServed(TableId table) {
        return store.find(table).map(HostedTable::end);
    }

    /** When the last of a table's sealed changes was committed. */
    public Optional<Instant> lastChange(TableId table) {
        return store.find(table).stream()
                .flatMap(found -> found.listedSegments().stream())
                .map(segment -> Instant.EPOCH.plus(segment.lastTimeMicros(), ChronoUnit.MICROS))
                .max(Comparator.naturalOrder());
    }

    /** Keeps retention and cleaning away from these tables until the result is closed. */
    public Session hold(List<TableId> tables) {
        Session session = new Session();
        try {
            tables.forEach(table -> session.add(store.table(table)));
            return session;
        } catch (RuntimeException | Error failure) {
            session.close();
            throw failure;
        }
    }

    /** Durably gives a followed table the state of a copy, whose segments are in its folder. */
    public void follow(Handover handover) {
        appender.appendFollowed(handover.table(), LogEntry.ofMarker(handover.encode(), allocator));
    }

    /** A table that is no longer followed flushes what its primary had not. */
    public void flushSoon(TableId table) {
        store.table(table).backlog().addUrgent(0);
    }

    /** Tables that are being copied. */
    public final class Session implements AutoCloseable {
        private final List<HostedTable> tables = new ArrayList<>();
        private final List<LakeCopies.Held> lakes = new ArrayList<>();
        private final List<Runnable> releases = new CopyOnWriteArrayList<>();
        private volatile CommitPauses.@Nullable Pause pause;

        private void add(HostedTable table) {
            if (table.definition().isAdopted()) {
                throw new ForebayException(
                        ErrorCode.UNSUPPORTED,
                        "Cannot copy table " + table.definition().name() + ": it is adopted");
            }
            releases.add(table.holdAll()::close);
            LakeCopies.Held lake = inLake(table, lake()::hold);
            releases.add(lake::close);
            tables.add(table);
            lakes.add(lake);
        }

        /** Keeps transactions from being applied in this group until the cut, for a few seconds at most. */
        public void pauseCommits() {
            CommitPauses.Pause begun = commits.pause();
            releases.add(begun::close);
            pause = begun;
        }

        /** The tables at one cut, which holds every acknowledged write, and every transaction up to this decision. */
        public List<Copy> cut(long decided) {
            journal.confirm();
            CommitPauses.Pause paused = pause;
            if (paused != null) {
                paused.admitThrough(decided);
            }
            commits.awaitApplied(tables, decided);
            return sealer.alone(() -> sealAtOneCut(paused)).stream()
                    .map(TableCopies::withFiles)
                    .toList();
        }

        @Override
        public void close() {
            releases.forEach(Runnable::run);
        }

        /** As for a query, the lake is chosen after the cut, and both are taken again if a flush has passed the cut. */
        private List<Copy> sealAtOneCut(CommitPauses.@Nullable Pause paused) {
            while (true) {
                List<ShardStore.Cut> cuts = store.cutEach(tables);
                List<LakeCopies.Reached> reached =
                        lakes.stream().map(LakeCopies.Held::chooseLatest).toList();
                tables.forEach(HostedTable::checkOpen);
                if (IntStream.range(0, tables.size())
                        .allMatch(nth -> covers(tables.get(nth), cuts.get(nth), reached.get(nth)))) {
                    if (paused != null) {
                        paused.finish();
                    }
                    return IntStream.range(0, tables.size())
                            .mapToObj(nth -> {
                                Handover handover = sealer.sealCommitted(tables.get(nth), cuts.get(nth));
                                return new Copy(
                                        tables.get(nth).definition(),
                                        reached.get(nth).flushed(),
                                        handover,
                                        List.of(),
                                        lakes.get(nth));
                            })
                            .toList();
                }
            }
        }
    }

    /** The lake takes a table that was dropped a moment ago for a damaged one. */
    private static <T> T inLake(HostedTable table, Function<TableDefinition, T> call) {
        try {
            return call.apply(table.definition());
        } catch (RuntimeException failure) {
            table.checkOpen();
            throw failure;
        }
    }

    private static boolean covers(HostedTable table, ShardStore.Cut cut, LakeCopies.Reached lake) {
        if (!table.end().hasReached(lake.flushed())) {
            throw new ForebayException(
                    ErrorCode.CORRUPT_DATA,
                    "The lake of table %s is past its end; is this the right warehouse?"
                            .formatted(table.definition().name()));
        }
        return requireNonNull(cut.ends().get(table)).position().hasReached(lake.flushed())
                && cut.commit() >= lake.lastEdit();
    }

    private static Copy withFiles(Copy copy) {
        TableImage image = copy.handover().image();
        List<CopiedFile> files = new ArrayList<>();
        image.segments().forEach(segment -> files.add(CopiedFile.segment(segment.fileName(), segment.fileBytes())));
        files.addAll(copy.lake().files(LoggedEdit.editsOf(image.edits())));
        return new Copy(copy.definition(), copy.flushed(), copy.handover(), files, copy.lake());
    }
}
