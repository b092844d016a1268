package dev.forebay.lake.merge;

import dev.forebay.lake.DataFile;
import dev.forebay.lake.layout.AvroSchemas;
import dev.forebay.lake.layout.FileGroup;
import dev.forebay.lake.layout.MetaColumns;
import dev.forebay.lake.layout.TableContext;
import dev.forebay.lake.merge.StoredChanges.Kind;
import dev.forebay.lake.storage.Envelope;
import dev.forebay.lake.storage.Envelopes;
import dev.forebay.lake.storage.Fetches;
import dev.forebay.lake.storage.LogBlockEnvelope;
import dev.forebay.lake.storage.ParquetCache;
import dev.forebay.lake.storage.TombstoneEnvelope;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.TableDefinition;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Makes the files of some file groups readable by DuckDB as today's columns, until it is closed. Empty means no such
 * file.
 */
public final class GroupReader implements AutoCloseable {
    static final long BASE_SEQUENCE = -4_000_000_002L;
    private static final long TOMBSTONE_SEQUENCE = -4_000_000_001L;
    private static final long FIRST_LOG_SEQUENCE = -4_000_000_000L;

    private final TableContext context;
    private final ParquetCache.Lease lease;
    private final Map<Integer, String> blockSchemas = new ConcurrentHashMap<>();

    /** Base files that one call of DuckDB's reader can take together. */
    private record Shape(int schemaVersion, boolean foreign) {}

    /** @param place how often the schema version has changed among the earlier logs of each file's group */
    private record LogRun(int place, int schemaVersion) {
        static final Comparator<LogRun> IN_ORDER =
                Comparator.comparingInt(LogRun::place).thenComparingInt(LogRun::schemaVersion);
    }

    public GroupReader(TableContext context) {
        this.context = context;
        lease = context.resources().cache().lease();
    }

    public Optional<Changes> bases(List<FileGroup> groups) throws IOException {
        return baseFiles(groups.stream()
                .flatMap(group -> Stream.ofNullable(group.base()))
                .toList());
    }

    public Optional<Changes> baseFiles(List<DataFile> bases) throws IOException {
        List<Changes> parts = new ArrayList<>();
        for (List<DataFile> files : byShape(bases.stream().filter(base -> base.rows() > 0))) {
            List<Path> paths = lease.readable(
                    context.files().disk(),
                    files.stream().map(context.folder()::of).toList());
            parts.add(new StoredChanges(context.table(), Kind.BASE, files, paths, BASE_SEQUENCE));
        }
        return unlessEmpty(parts);
    }

    /** Some rows of base files, from local files that have their columns and that {@link #lease} keeps. */
    public Optional<Changes> partsOfBases(List<DataFile> bases, Function<DataFile, List<Path>> parts) {
        return unlessEmpty(byShape(bases.stream()).stream()
                .<Changes>map(files -> new StoredChanges(
                        context.table(),
                        Kind.BASE,
                        files,
                        files.stream()
                                .flatMap(file -> parts.apply(file).stream())
                                .toList(),
                        BASE_SEQUENCE))
                .toList());
    }

    public ParquetCache.Lease lease() {
        return lease;
    }

    public Optional<Changes> logs(List<FileGroup> groups) throws IOException {
        List<Changes> parts = new ArrayList<>();
        long sequence = FIRST_LOG_SEQUENCE;
        for (List<DataFile> run : runsOfLogs(groups)) {
            List<Path> copies = copiesOf(run, context.folder()::of, this::envelopeOf);
            parts.add(new StoredChanges(context.table(), Kind.LOG, run, copies, sequence));
            sequence += run.size();
        }
        return unlessEmpty(parts);
    }

    /** Their rows have NULL for all but the deciding columns and the commit time. */
    public Optional<Changes> tombstones(List<FileGroup> groups) throws IOException {
        return tombstonesOf(
                groups.stream()
                        .flatMap(group -> Stream.ofNullable(group.base()))
                        .toList(),
                context.folder()::tombstonesOf);
    }

    /** @param location gives the place of a base file's tombstones */
    public Optional<Changes> tombstonesOf(List<DataFile> bases, Function<DataFile, Path> location) throws IOException {
        List<Changes> parts = new ArrayList<>();
        for (List<DataFile> files : byShape(bases.stream().filter(base -> base.deletes() > 0))) {
            List<Path> copies = copiesOf(files, location, base -> new TombstoneEnvelope());
            parts.add(new StoredChanges(context.table(), Kind.TOMBSTONES, files, copies, TOMBSTONE_SEQUENCE));
        }
        return unlessEmpty(parts);
    }

    /** Base rows, tombstones and log rows together. */
    public Optional<Changes> everything(List<FileGroup> groups) throws IOException {
        return union(List.of(bases(groups), tombstones(groups), logs(groups)));
    }

    public static Optional<Changes> union(List<Optional<Changes>> parts) {
        return unlessEmpty(parts.stream().flatMap(Optional::stream).toList());
    }

    public static List<Column> tombstoneColumns(TableDefinition table) {
        return Changes.including(new MergeSql(table).decidingColumns(), List.of(MetaColumns.COMMIT_TIME));
    }

    @Override
    public void close() {
        lease.close();
    }

    private static Collection<List<DataFile>> byShape(Stream<DataFile> files) {
        return files.collect(Collectors.groupingBy(
                        file -> new Shape(file.schemaVersion(), FileSchemas.isForeign(file)),
                        LinkedHashMap::new,
                        Collectors.toList()))
                .values();
    }

    /** Lists of one schema version each, in which every group's logs keep their order. */
    private static Collection<List<DataFile>> runsOfLogs(List<FileGroup> groups) {
        Map<LogRun, List<DataFile>> runs = new TreeMap<>(LogRun.IN_ORDER);
        for (FileGroup group : groups) {
            LogRun run = new LogRun(0, -1);
            for (DataFile log : group.logs()) {
                if (log.schemaVersion() != run.schemaVersion()) {
                    run = new LogRun(run.place() + 1, log.schemaVersion());
                }
                runs.computeIfAbsent(run, any -> new ArrayList<>()).add(log);
            }
        }
        return runs.values();
    }

    public Envelope envelopeOf(DataFile log) {
        String schema = blockSchemas.computeIfAbsent(
                log.schemaVersion(), version -> AvroSchemas.ofLogBlock(FileSchemas.tableAt(context.table(), version)));
        return new LogBlockEnvelope(FileGroup.instantOf(log), schema);
    }

    /** Remote files are fetched several at a time. */
    private List<Path> copiesOf(
            List<DataFile> files, Function<DataFile, Path> location, Function<DataFile, Envelope> envelope)
            throws IOException {
        Fetches.each(
                files.stream()
                        .filter(file -> lease.needsFetch(location.apply(file)))
                        .toList(),
                file -> copyOf(location.apply(file), () -> envelope.apply(file)));
        List<Path> copies = new ArrayList<>();
        for (DataFile file : files) {
            copies.add(copyOf(location.apply(file), () -> envelope.apply(file)));
        }
        return copies;
    }

    private Path copyOf(Path file, Supplier<Envelope> envelope) throws IOException {
        return lease.copyOf(
                file,
                parquet -> Envelopes.unwrap(envelope.get(), context.files().disk(), file, parquet));
    }

    private static Optional<Changes> unlessEmpty(List<Changes> parts) {
        return parts.isEmpty() ? Optional.empty() : Optional.of(Changes.union(parts));
    }
}
