package dev.forebay.node;

import dev.forebay.disk.Disk;
import dev.forebay.disk.DiskErrors;
import dev.forebay.disk.FolderLock;
import dev.forebay.disk.LocalDisk;
import dev.forebay.disk.UriPath;
import dev.forebay.lake.hudi.HudiLake;
import dev.forebay.lake.storage.Storage;
import dev.forebay.log.FileJournal;
import dev.forebay.log.Journal;
import dev.forebay.master.SharedWork;
import dev.forebay.master.TableKeeper;
import dev.forebay.master.state.GroupDecisions;
import dev.forebay.master.state.MasterLog;
import dev.forebay.master.state.MasterState;
import dev.forebay.master.state.TableState;
import dev.forebay.model.batch.Allocators;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.service.Backend;
import dev.forebay.model.service.Catalog;
import dev.forebay.model.service.Metric;
import dev.forebay.model.service.Statements;
import dev.forebay.model.service.TableReads;
import dev.forebay.model.service.TableServices;
import dev.forebay.model.service.TableWrites;
import dev.forebay.model.table.Position;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.table.TableId;
import dev.forebay.sql.SqlEngine;
import dev.forebay.tableserver.ShardAccess;
import dev.forebay.tableserver.block.BlockCache;
import dev.forebay.tableserver.server.Limits;
import dev.forebay.tableserver.server.RecoveryChecks;
import dev.forebay.tableserver.server.TableServer;
import dev.forebay.tableserver.shard.Whereabouts;
import dev.forebay.worker.TaskExecutor;
import dev.forebay.worker.Worker;
import dev.forebay.worker.remote.WorkerPort;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.apache.arrow.memory.BufferAllocator;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One process's master, table server, worker and SQL engine, wired together over one data folder. */
public final class Node implements Backend, AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Node.class);

    // Shares of the memory budget, in hundredths.
    private static final int BLOCKS_SHARE = 35;
    private static final int QUERIES_SHARE = 40;
    private static final int LAKE_SHARE = 25;

    private final Deque<AutoCloseable> parts;
    private final Path warehouse;
    private final Path scratchFolder;
    private final BufferAllocator allocator;
    private final MasterLog masterLog;
    private final SharedWork shared;
    private final TableKeeper master;
    private final TableServer tableServer;
    private final SqlEngine sql;

    private Node(NodeSettings settings, Disk disk, Clock clock, Limits limits, Deque<AutoCloseable> parts) {
        this.parts = parts;
        Path data = settings.data().toAbsolutePath().normalize();
        warehouse = settings.warehouse().toAbsolutePath().normalize();
        Path cache = data.resolve("cache");
        Storage storage = new Storage(disk, settings.storage());
        storage.check(warehouse);
        createFolder(disk, data);
        own(FolderLock.acquire(data));
        WarehouseRecord.check(disk, data, warehouse);
        // Storage elsewhere is not touched here, so that a node starts while that is down.
        if (!UriPath.isRemote(warehouse)) {
            createFolder(disk, warehouse);
        }
        WarehouseRecord.keep(disk, data, warehouse);
        List<Path> readable = UriPath.isRemote(warehouse) ? List.of(cache) : List.of(warehouse, cache);
        scratchFolder = emptied(data.resolve("scratch"));
        allocator = own(Allocators.root());
        HudiLake lake = own(new HudiLake(
                storage, warehouse, cache, share(settings, LAKE_SHARE), allocator, clock, settings.cacheBytes()));
        masterLog = own(MasterLog.in(disk, data.resolve("master")));
        shared = own(new SharedWork(clock, settings.workers().leaseTerm()));
        master = new TableKeeper(GroupDecisions.alone(masterLog), lake, shared);
        try {
            tableServer = own(new TableServer(
                    tableServerSettings(disk, data.resolve("table-server"), clock, limits),
                    flushedPositions(masterLog.state()),
                    masterLog.state().nextTableId(),
                    lake,
                    master.services()::flush,
                    allocator));
        } finally {
            own(master);
        }
        settings.workers()
                .ownThreads()
                .ifPresent(threads -> own(Worker.start("server", threads, shared.leases(), TaskExecutor.on(lake))));
        master.start(tableServer);
        SqlEngine.Settings sqlSettings = new SqlEngine.Settings(
                scratchFolder, readable, share(settings, QUERIES_SHARE), settings.queryTimeLimit());
        sql = own(new SqlEngine(
                master.catalog(), master.services(), tableServer.writes(), tableServer, lake, allocator, sqlSettings));
        Thread warmUp = new Thread(() -> warmUp(lake), "forebay-warm-up");
        warmUp.setDaemon(true);
        warmUp.start();
        own(warmUp::join);
    }

    /** Takes the data folder's lock and recovers. Hudi and DuckDB go on loading in the background. */
    public static Node open(NodeSettings settings) {
        return open(settings, new LocalDisk(), Clock.systemUTC(), Limits.forMemory(share(settings, BLOCKS_SHARE)));
    }

    static Node open(NodeSettings settings, Disk disk, Clock clock, Limits limits) {
        Deque<AutoCloseable> parts = new ArrayDeque<>();
        try {
            return new Node(settings, disk, clock, limits, parts);
        } catch (RuntimeException | Error failure) {
            closeAll(parts).ifPresent(failure::addSuppressed);
            throw failure;
        }
    }

    @Override
    public Catalog catalog() {
        return master.catalog();
    }

    public TableServices services() {
        return master.services();
    }

    /** Lets worker processes take tasks, until the result is closed. Close it before the node. */
    public WorkerPort listenForWorkers(String host, int port) {
        return WorkerPort.open(host, port, shared.leases(), warehouse.toString());
    }

    ShardAccess shards() {
        return tableServer;
    }

    @Override
    public TableWrites writes() {
        return tableServer.writes();
    }

    @Override
    public TableReads reads() {
        return sql;
    }

    @Override
    public Statements statements() {
        return sql;
    }

    @Override
    public BufferAllocator allocator() {
        return allocator;
    }

    @Override
    public Path scratchFolder() {
        return scratchFolder;
    }

    @Override
    public List<Metric> metrics() {
        List<Metric> metrics = new ArrayList<>(tableServer.metrics());
        metrics.addAll(shared.metrics(List.of(master)));
        metrics.add(new Metric("forebay_arrow_memory_bytes", "Memory in Arrow buffers", Map.of(), (double)
                allocator.getAllocatedMemory()));
        return metrics;
    }

    @Override
    public Optional<String> failure() {
        return tableServer.failure().or(masterLog::failure).map(ForebayException::getMessage);
    }

    /** Seals every acknowledged change into segments, applies the retention, and cuts the log. */
    public void checkpoint() {
        tableServer.checkpoint();
    }

    /** Close the gateways first. Fails, once all is closed, if Arrow memory is still held. */
    @Override
    public void close() {
        closeAll(parts).ifPresent(failure -> {
            throw failure;
        });
    }

    private TableServer.Settings tableServerSettings(Disk disk, Path folder, Clock clock, Limits limits) {
        Journal journal =
                new FileJournal(disk, folder.resolve("checkpoint"), folder.resolve("wal"), "table server checkpoint");
        if (!master.catalog().tables().isEmpty() && journal.checkpoint().isEmpty()) {
            RecoveryChecks.logExists(disk, folder.resolve("wal"));
        }
        Whereabouts nowhere = new Whereabouts() {
            @Override
            public boolean mayExist(TableId table) {
                return false;
            }

            @Override
            public boolean mayArrive(TableId table, long move) {
                return false;
            }
        };
        return new TableServer.Settings(
                "local", journal, folder, scratchFolder, clock, limits, new BlockCache(limits.cacheBytes()), nowhere);
    }

    private <T extends AutoCloseable> T own(T part) {
        parts.push(part);
        return part;
    }

    private void warmUp(HudiLake lake) {
        try {
            sql.warmUp();
            lake.warmUp();
        } catch (RuntimeException failure) {
            LOG.warn(
                    "Could not load DuckDB or Hudi ahead of their first use: {}",
                    ForebayException.from(failure).getMessage());
        }
    }

    private static Optional<ForebayException> closeAll(Deque<AutoCloseable> parts) {
        ForebayException first = null;
        for (AutoCloseable part = parts.poll(); part != null; part = parts.poll()) {
            try {
                part.close();
            } catch (Exception failure) {
                if (first == null) {
                    first = ForebayException.from(failure);
                } else {
                    first.addSuppressed(failure);
                }
            }
        }
        return Optional.ofNullable(first);
    }

    private static Map<TableDefinition, Position> flushedPositions(MasterState state) {
        return state.allTables().stream()
                .filter(TableState::isLive)
                .collect(Collectors.toMap(TableState::definition, TableState::flushed));
    }

    private static long share(NodeSettings settings, int hundredths) {
        return settings.memoryBytes() / 100 * hundredths;
    }

    private static void createFolder(Disk disk, Path folder) {
        try {
            disk.createFolders(folder);
        } catch (IOException failure) {
            throw DiskErrors.describe("create the folder", folder, failure);
        }
    }

    /** Nothing in it has to survive a crash, so it is kept apart from the durable files' disk. */
    private static Path emptied(Path folder) {
        try {
            new LocalDisk().delete(folder);
            return Files.createDirectories(folder);
        } catch (IOException failure) {
            throw DiskErrors.describe("empty the folder", folder, failure);
        }
    }
}
