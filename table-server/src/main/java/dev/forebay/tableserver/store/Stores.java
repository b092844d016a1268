package dev.forebay.tableserver.store;

import dev.forebay.disk.DiskErrors;
import dev.forebay.disk.LocalDisk;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.rocksdb.BlockBasedTableConfig;
import org.rocksdb.BloomFilter;
import org.rocksdb.Cache;
import org.rocksdb.CompressionType;
import org.rocksdb.DataBlockIndexType;
import org.rocksdb.IndexType;
import org.rocksdb.InfoLogLevel;
import org.rocksdb.LRUCache;
import org.rocksdb.NativeLibraryLoader;
import org.rocksdb.Options;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.WriteBufferManager;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Opens a node's {@link Store}s, which share one budget of memory. RocksDB is loaded when the first is needed. */
public final class Stores implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Stores.class);
    private static final long LARGEST_BUFFER_BYTES = 32 << 20;
    private static final int BLOOM_BITS_PER_KEY = 10;

    /** Most reads want one small row, and each checks a whole block. */
    private static final int BLOCK_BYTES = 1024;

    private static final int MOST_OPEN_FILES = 512;

    private final Path scratchFolder;
    private final long memoryBytes;
    private final Set<Store> open = ConcurrentHashMap.newKeySet();
    private @Nullable Shared shared;
    private boolean closed;

    private record Shared(Cache cache, WriteBufferManager buffers, BloomFilter filter, Options options) {}

    public Stores(Path scratchFolder, long memoryBytes) {
        this.scratchFolder = scratchFolder;
        this.memoryBytes = memoryBytes;
    }

    /** What cannot be opened is made anew, since all that a store holds can be worked out again. */
    public Store open(Path folder) {
        try {
            return openOrFail(folder);
        } catch (RocksDBException damaged) {
            warnOfRebuild(folder, damaged);
            remove(folder);
            try {
                return openOrFail(folder);
            } catch (RocksDBException failure) {
                throw Store.failed(folder, failure);
            }
        }
    }

    /** One to {@link Store#destroy} when its work is done. */
    public Store openTemporary() {
        return open(scratchFolder.resolve("store-" + UUID.randomUUID()));
    }

    /** Puts on disk what has waited in memory for a while, so that views have little to catch up with at a start. */
    public void persistIdle() {
        open.forEach(Store::persistIfDue);
    }

    public synchronized long usedBytes() {
        return shared == null ? 0 : shared.cache.getUsage();
    }

    public static void remove(Path folder) {
        try {
            new LocalDisk().delete(folder);
        } catch (IOException failure) {
            LOG.warn(
                    "Could not remove {}: {}. It only takes room, and may be deleted by hand",
                    folder,
                    failure.getMessage());
        }
    }

    @Override
    public synchronized void close() {
        closed = true;
        Set.copyOf(open).forEach(Store::close);
        if (shared != null) {
            shared.options.close();
            shared.filter.close();
            shared.buffers.close();
            shared.cache.close();
            shared = null;
        }
    }

    static void warnOfRebuild(Path folder, Exception cause) {
        LOG.warn(
                "{} cannot be opened, and is built again: {}. Nothing is lost. If this comes often, check the data folder's disk",
                folder,
                cause.getMessage());
    }

    private synchronized Store openOrFail(Path folder) throws RocksDBException {
        if (closed) {
            throw new ForebayException(ErrorCode.UNAVAILABLE, "The server is stopping");
        }
        try {
            shared = shared != null ? shared : load();
            Files.createDirectories(folder);
        } catch (IOException failure) {
            throw DiskErrors.describe("create", folder, failure);
        }
        Store store = new Store(RocksDB.open(shared.options, folder.toString()), folder, open::remove);
        open.add(store);
        return store;
    }

    private Shared load() throws IOException {
        try {
            // A copy in the system's temporary folder would be left behind by every crash.
            NativeLibraryLoader.getInstance()
                    .loadLibrary(Files.createDirectories(scratchFolder).toString());
        } catch (UnsatisfiedLinkError noPrograms) {
            LOG.debug("RocksDB cannot be loaded from {}", scratchFolder, noPrograms);
        }
        RocksDB.loadLibrary();
        Cache cache = new LRUCache(memoryBytes, 2, false, 0.6);
        WriteBufferManager buffers = new WriteBufferManager(memoryBytes / 2, cache);
        BloomFilter filter = new BloomFilter(BLOOM_BITS_PER_KEY);
        Options options = new Options()
                .setCreateIfMissing(true)
                .setWriteBufferManager(buffers)
                .setWriteBufferSize(Math.min(LARGEST_BUFFER_BYTES, memoryBytes / 4))
                .setArenaBlockSize(256 << 10)
                .setMemtableWholeKeyFiltering(true)
                .setMemtablePrefixBloomSizeRatio(0.02)
                .setAllowConcurrentMemtableWrite(false)
                .setCompressionType(CompressionType.NO_COMPRESSION)
                // Halves the time of a read. Blocks, indexes and filters are then used where the system caches them.
                .setAllowMmapReads(true)
                .setMaxOpenFiles(MOST_OPEN_FILES)
                .setAllowFAllocate(false)
                .setInfoLogLevel(InfoLogLevel.WARN_LEVEL)
                .setKeepLogFileNum(1)
                .setStatsDumpPeriodSec(0)
                .setStatsPersistPeriodSec(0)
                .setTableFormatConfig(new BlockBasedTableConfig()
                        .setBlockCache(cache)
                        .setBlockSize(BLOCK_BYTES)
                        .setFilterPolicy(filter)
                        .setIndexType(IndexType.kBinarySearch)
                        .setDataBlockIndexType(DataBlockIndexType.kDataBlockBinaryAndHash));
        return new Shared(cache, buffers, filter, options);
    }
}
