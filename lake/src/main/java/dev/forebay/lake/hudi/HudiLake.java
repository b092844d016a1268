package dev.forebay.lake.hudi;

import dev.forebay.disk.Disk;
import dev.forebay.lake.Adoptions;
import dev.forebay.lake.Lake;
import dev.forebay.lake.LakeTable;
import dev.forebay.lake.SideFiles;
import dev.forebay.lake.adopt.AdoptedTables;
import dev.forebay.lake.duckdb.DuckDbSession;
import dev.forebay.lake.duckdb.EmbeddedDuckDb;
import dev.forebay.lake.layout.LakeResources;
import dev.forebay.lake.layout.TableContext;
import dev.forebay.lake.layout.TableOwnership;
import dev.forebay.lake.storage.DurableFiles;
import dev.forebay.lake.storage.ParquetCache;
import dev.forebay.lake.storage.SideFolder;
import dev.forebay.lake.storage.Storage;
import dev.forebay.lake.storage.StorageSettings;
import dev.forebay.lake.storage.TableFolder;
import dev.forebay.lake.storage.TableGate;
import dev.forebay.lake.timeline.TimelineMetadata;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.table.TableHome;
import dev.forebay.model.table.TableId;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Clock;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.arrow.memory.BufferAllocator;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A warehouse of Hudi tables on any storage. Making one loads neither Hudi, Hadoop nor DuckDB. */
public final class HudiLake implements Lake {
    private static final Logger LOG = LoggerFactory.getLogger(HudiLake.class);
    private static final long CACHE_BYTES = 4L << 30;

    private final Path warehouse;
    private final Storage storage;
    private final LakeResources resources;
    private final AdoptedTables adopted;
    private final Map<TableId, OpenTable> tables = new ConcurrentHashMap<>();

    /**
     * @param cacheFolder nothing in it outlives the process. Whoever runs the SQL of a scan must be able to read it.
     * @param memoryBytes what compactions use before they spill. Flushes and look-ups stream, and need less.
     */
    public HudiLake(
            Disk disk, Path warehouse, Path cacheFolder, long memoryBytes, BufferAllocator allocator, Clock clock) {
        this(disk, warehouse, cacheFolder, memoryBytes, allocator, clock, CACHE_BYTES);
    }

    public HudiLake(
            Disk disk,
            Path warehouse,
            Path cacheFolder,
            long memoryBytes,
            BufferAllocator allocator,
            Clock clock,
            long cacheBytes) {
        this(
                new Storage(disk, StorageSettings.NONE),
                warehouse,
                cacheFolder,
                memoryBytes,
                allocator,
                clock,
                cacheBytes);
    }

    /** @param storage closed with the lake */
    public HudiLake(
            Storage storage,
            Path warehouse,
            Path cacheFolder,
            long memoryBytes,
            BufferAllocator allocator,
            Clock clock,
            long cacheBytes) {
        this.storage = storage;
        this.warehouse = warehouse.toAbsolutePath().normalize();
        Path cache = cacheFolder.toAbsolutePath().normalize();
        resources = new LakeResources(
                new DurableFiles(storage),
                new ParquetCache(cache.resolve("blocks"), cacheBytes),
                new EmbeddedDuckDb(cache.resolve("flush-spill"), memoryBytes / 2),
                new EmbeddedDuckDb(cache.resolve("compaction-spill"), memoryBytes),
                allocator,
                clock);
        adopted = new AdoptedTables(new AdoptionHost(), storage, cache.resolve("merge-spill"));
    }

    /** Loads Hudi and DuckDB, so that the first flush need not. It takes a second or two. */
    public void warmUp() {
        try (DuckDbSession session = resources.duckDb().session(List.of())) {
            session.number("SELECT 1");
            TimelineMetadata.warmUp();
        } catch (IOException | SQLException | ForebayException failure) {
            LOG.debug("The lake could not warm up; its first use will try again", failure);
        }
    }

    @Override
    public void create(TableDefinition table) {
        if (table.isAdopted()) {
            adopted.start(table);
        } else {
            OpenTable open = open(table);
            open.gate.run("create", () -> new TableOwnership(resources.files(), open.folder, table).create());
        }
    }

    @Override
    public void drop(TableDefinition table) {
        if (table.home() != null) {
            adopted.detach(table);
        } else {
            retire(table, new TableOwnership(resources.files(), open(table).folder, table)::drop);
        }
    }

    @Override
    public LakeTable table(TableDefinition table) {
        return table.isAdopted() ? adopted.table(table) : open(table).table(table);
    }

    @Override
    public Adoptions adoptions() {
        return adopted;
    }

    @Override
    public SideFiles changeSegments(TableDefinition table) {
        return open(table).changeSegments;
    }

    @Override
    public void close() {
        resources.duckDb().close();
        resources.compactionDuckDb().close();
        resources.cache().close();
        storage.close();
    }

    private void retire(TableDefinition table, TableGate.Action last) {
        OpenTable open = open(table);
        try {
            open.gate.drop(() -> {
                last.run();
                if (table.home() != null) {
                    resources.files().delete(List.of(sideFolderOf(table)));
                }
            });
        } finally {
            resources.cache().forgetUnder(open.folder.root());
            resources.cache().forgetUnder(sideFolderOf(table));
            tables.remove(table.id(), open);
        }
    }

    /** For a table with a home elsewhere: not a byte of that may change while it is adopted. */
    private Path sideFolderOf(TableDefinition table) {
        return warehouse.resolve(".forebay").resolve(table.id().toString());
    }

    private OpenTable open(TableDefinition table) {
        return tables.computeIfAbsent(table.id(), id -> new OpenTable(table));
    }

    private final class AdoptionHost implements AdoptedTables.Host {
        @Override
        public TableContext contextOf(TableDefinition table) {
            OpenTable open = open(table);
            return new TableContext(table, open.folder, open.gate, resources);
        }

        @Override
        public Path sideFolderOf(TableDefinition table) {
            return HudiLake.this.sideFolderOf(table);
        }

        @Override
        public LakeTable openApart(TableContext context) {
            return new SharedTable(context).view(context.table());
        }

        @Override
        public void retire(TableDefinition table, TableGate.Action last) {
            HudiLake.this.retire(table, last);
        }
    }

    private final class OpenTable {

        private final TableFolder folder;
        private final TableGate gate;
        private final SideFiles changeSegments;
        private @Nullable SharedTable shared;

        OpenTable(TableDefinition definition) {

            TableHome home = definition.home();
            folder = home == null
                    ? TableFolder.of(warehouse, definition.name())
                    : new TableFolder(Storage.path(home.uri()));
            Path side = home == null ? folder.ours() : sideFolderOf(definition);
            gate = new TableGate(definition.name(), folder.root());
            changeSegments = new SideFolder(resources.files(), side.resolve("changes-" + definition.id()), gate);
        }

        synchronized LakeTable table(TableDefinition definition) {
            if (shared == null) {
                shared = new SharedTable(new TableContext(definition, folder, gate, resources));
            }
            return shared.view(definition);
        }
    }
}
