package dev.forebay.lake.index;

import dev.forebay.disk.UriPath;
import dev.forebay.lake.DataFile;
import dev.forebay.lake.layout.FileGroup;
import dev.forebay.lake.layout.TableContext;
import dev.forebay.lake.storage.Fetches;
import dev.forebay.lake.storage.ParquetCache;
import dev.forebay.model.filter.Filter;
import java.io.EOFException;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Asks a table's indexes about one read's filters. An index file that cannot be read tells nothing, and fails nothing. */
public final class IndexSearch {
    private static final Logger LOG = LoggerFactory.getLogger(IndexSearch.class);

    /** A row costs several times as much in a block as in its base file. */
    private static final int BLOCKS_PER_TAKEN_BLOCK = 8;

    private static final int ALWAYS_TAKEN_BLOCKS = 4;
    private static final int MOST_TAKEN_BLOCKS = 2048;

    private final TableContext context;
    private final IndexFolder folder;
    private final List<IndexProbe> probes;

    public IndexSearch(TableContext context, IndexFolder folder, List<Filter> filters) {
        this.context = context;
        this.folder = folder;
        probes = context.table().options().indexes().stream()
                .flatMap(index -> IndexProbe.of(context.table(), index, filters).stream())
                .toList();
    }

    /** The names of the indexes that it asks. */
    public List<String> indexes() {
        return probes.stream().map(probe -> probe.index().name()).toList();
    }

    /** Those that it asks about. Each has a form in SQL. */
    public List<Filter> filters() {
        return probes.stream()
                .flatMap(probe -> probe.filters().stream())
                .distinct()
                .toList();
    }

    /**
     * For each base file that has an index, the fewest rows that any of them leaves.
     *
     * @param lease keeps the blocks
     */
    public Map<DataFile, Hits> find(List<FileGroup> groups, ParquetCache.Lease lease, boolean takesBlocks)
            throws IOException {
        if (probes.isEmpty()) {
            return Map.of();
        }
        List<DataFile> bases = groups.stream()
                .flatMap(group -> Stream.ofNullable(group.base()))
                .filter(IndexId::canIndex)
                .toList();
        Map<DataFile, Hits> found = new ConcurrentHashMap<>();
        AtomicLong blocksLeft = new AtomicLong(takesBlocks ? MOST_TAKEN_BLOCKS : 0);
        Fetches.Fetch<DataFile> search = base -> {
            for (IndexProbe probe : probes) {
                find(probe, base, lease, blocksLeft)
                        .ifPresent(hits ->
                                found.merge(base, hits, (one, other) -> one.rows() <= other.rows() ? one : other));
            }
        };
        if (UriPath.isRemote(context.folder().root())) {
            Fetches.each(bases, search);
        } else {
            for (DataFile base : bases) {
                search.run(base);
            }
        }
        return found;
    }

    private Optional<Hits> find(IndexProbe probe, DataFile base, ParquetCache.Lease lease, AtomicLong blocksLeft)
            throws IOException {
        if (!probe.id().isStoredIn(context.table(), base)) {
            return Optional.of(Hits.NONE);
        }
        String name = probe.id().fileName(context.table(), base);
        try (IndexReader file = new IndexReader(context.files().disk(), IndexFolder.pathOf(context, name), lease)) {
            return folder.has(context, name)
                    ? Optional.of(take(probe.search(file, base.rows()), file, blocksLeft))
                    : Optional.empty();
        } catch (IndexReader.Damaged | EOFException | NoSuchFileException | FileNotFoundException lost) {
            folder.giveUp(context, name, lost);
        } catch (IOException failure) {
            LOG.debug(
                    "Table {} is read without its index file {}",
                    context.table().name(),
                    name,
                    failure);
        }
        return Optional.empty();
    }

    private static Hits take(IndexProbe.Found found, IndexReader file, AtomicLong blocksLeft) throws IOException {
        int count = found.blocks().size();
        if (count == 0
                || count > Math.max(ALWAYS_TAKEN_BLOCKS, found.allBlocks() / BLOCKS_PER_TAKEN_BLOCK)
                || blocksLeft.addAndGet(-count) < 0) {
            return Hits.in(found.ranges());
        }
        List<Path> blocks = new ArrayList<>();
        long rows = 0;
        for (IndexFormat.Block block : found.blocks()) {
            blocks.add(file.extract(block));
            rows += block.rows();
        }
        return new Hits(found.ranges(), blocks, rows);
    }
}
