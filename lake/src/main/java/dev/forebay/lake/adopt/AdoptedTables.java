package dev.forebay.lake.adopt;

import dev.forebay.disk.DiskErrors;
import dev.forebay.disk.FileStatus;
import dev.forebay.lake.Adoptions;
import dev.forebay.lake.LakeTable;
import dev.forebay.lake.layout.LakeResources;
import dev.forebay.lake.layout.TableContext;
import dev.forebay.lake.storage.HadoopSettings;
import dev.forebay.lake.storage.Storage;
import dev.forebay.lake.storage.TableFolder;
import dev.forebay.lake.storage.TableGate;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.table.TableHome;
import dev.forebay.model.table.TableId;
import dev.forebay.model.table.TableName;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/** The adopted tables of one lake. Hudi and Hadoop are loaded only when one of them needs it. */
public final class AdoptedTables implements Adoptions {
    private final Host host;
    private final Storage storage;
    private final Path spillFolder;
    private final Map<TableId, Adoption> adoptions = new ConcurrentHashMap<>();

    /** What the lake provides. */
    public interface Host {
        TableContext contextOf(TableDefinition table);

        /** Where our own files of a table with a home lie, in the warehouse. */
        Path sideFolderOf(TableDefinition table);

        /** An ordinary table of Forebay's that shares nothing with any other. */
        LakeTable openApart(TableContext context);

        /** Ends all work on a table, runs {@code last}, and forgets the table with its side folder. */
        void retire(TableDefinition table, TableGate.Action last);
    }

    public AdoptedTables(Host host, Storage storage, Path spillFolder) {
        this.host = host;
        this.storage = storage;
        this.spillFolder = spillFolder;
    }

    @Override
    public TableDefinition describe(TableId id, TableName name, String uri) {
        if (uri.isBlank()) {
            throw new ForebayException(
                    ErrorCode.INVALID_ARGUMENT, "Cannot adopt table " + name + ": its location is empty");
        }
        Path root = Storage.path(uri);
        try {
            if (storage.status(root).filter(FileStatus::folder).isEmpty()
                    || storage.status(new TableFolder(root).properties()).isEmpty()) {
                throw new ForebayException(
                        ErrorCode.NOT_FOUND,
                        "Cannot adopt %s: it is no Hudi table, as it has no .hoodie/hoodie.properties".formatted(root));
            }
            return define(id, name, new OwnerTable(HadoopSettings.of(storage.settings()), root));
        } catch (IOException failure) {
            throw DiskErrors.describe("adopt", root, failure);
        } catch (ForebayException refusal) {
            throw refusal;
        } catch (RuntimeException failure) {
            throw new ForebayException(
                    ErrorCode.INVALID_FILE,
                    "Cannot adopt %s: Hudi cannot read it: %s".formatted(root, Adoption.innermost(failure)),
                    failure);
        }
    }

    /** Reads the table for the first time. */
    public void start(TableDefinition table) {
        Adoption adoption = adoptionOf(table);
        adoption.call("adopt", () -> {
            // A warehouse can outlive its data folder, and a new catalog then gives the same ids again.
            adoption.files().delete(List.of(host.sideFolderOf(table)));
            adoption.start(table);
            return table;
        });
    }

    public LakeTable table(TableDefinition table) {
        return new AdoptedTable(adoptionOf(table), table);
    }

    @Override
    public TableDefinition withOwnersColumns(TableDefinition adopted) {
        Adoption adoption = adoptionOf(adopted);
        return adoption.call(
                "follow",
                () -> adoption.isUpgrading()
                        ? adopted
                        : new OwnerColumns(adoption.openOwner().schema()).follow(adopted));
    }

    @Override
    public void prepareUpgrade(TableDefinition adopted) {
        Adoption adoption = adoptionOf(adopted);
        adoption.call("upgrade", () -> {
            if (!adoption.isUpgrading()) {
                upgradeOf(adopted).prepare();
            }
            return adopted;
        });
    }

    @Override
    public Optional<TableDefinition> completeUpgrade(TableDefinition adopted) {
        Adoption adoption = adoptionOf(adopted);
        return adoption.call(
                "upgrade", () -> adoption.isUpgrading() ? upgradeOf(adopted).complete() : Optional.empty());
    }

    @Override
    public void forgetUpgrade(TableDefinition upgraded) {
        Adoption adoption = adoptionOf(upgraded);
        adoption.gate().run("upgrade", adoption.states()::removeAll);
    }

    /** Also what a drop does to a table with a home: Forebay deletes no table that it did not make. */
    @Override
    public void detach(TableDefinition table) {
        Adoption adoption = adoptionOf(table);
        try {
            host.retire(table, () -> {
                Optional<TableDefinition> owned =
                        table.isAdopted() ? upgradeOf(table).settle() : Optional.of(table);
                if (owned.isPresent()) {
                    TableContext context = apart(owned.get(), adoption.root(), adoption.resources());
                    new HandBack(context, host.openApart(context)).run();
                }
            });
        } finally {
            adoptions.remove(table.id());
        }
    }

    public void forget(TableId table) {
        adoptions.remove(table);
    }

    static TableContext apart(TableDefinition table, Path root, LakeResources resources) {
        return new TableContext(table, new TableFolder(root), new TableGate(table.name(), root), resources);
    }

    private Upgrade upgradeOf(TableDefinition adopted) {
        return new Upgrade(adoptionOf(adopted), adopted, host::openApart);
    }

    private Adoption adoptionOf(TableDefinition table) {
        return adoptions.computeIfAbsent(
                table.id(),
                id -> new Adoption(
                        host.contextOf(table),
                        host.sideFolderOf(table).resolve("adopted"),
                        storage.settings(),
                        spillFolder));
    }

    private static TableDefinition define(TableId id, TableName name, OwnerTable owner) throws IOException {
        Optional<String> obstacle = owner.obstacle();
        if (obstacle.isPresent()) {
            throw new ForebayException(
                    ErrorCode.UNSUPPORTED, "Cannot adopt %s: %s".formatted(owner.root(), obstacle.get()));
        }
        OwnerColumns columns = new OwnerColumns(owner.schema());
        if (!columns.refusals().isEmpty()) {
            throw new ForebayException(
                    ErrorCode.UNSUPPORTED,
                    "Cannot adopt %s: %s".formatted(owner.root(), String.join("; ", columns.refusals())));
        }
        return columns.define(id, name, owner.keyFields(), owner.partitionFields(), new OwnerBuckets(owner).usual())
                .withHome(new TableHome(owner.root().toString(), true));
    }
}
