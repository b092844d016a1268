package dev.forebay.tableserver.segment;

import dev.forebay.disk.DiskErrors;
import dev.forebay.lake.Lake;
import dev.forebay.lake.SideFiles;
import dev.forebay.lake.storage.Storage;
import dev.forebay.tableserver.block.BlockSchemas;
import java.io.IOException;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;

/** The folder of one table's segments, and the sweeping of the files in it that nothing needs. */
public final class SegmentFolder {
    private final Lake lake;
    private final Supplier<BlockSchemas> schemas;
    private final Set<String> drafts = ConcurrentHashMap.newKeySet();

    /** A crash, an expiry or an abandoned write leaves files behind. */
    private final AtomicBoolean untidy = new AtomicBoolean(true);

    public SegmentFolder(Lake lake, Supplier<BlockSchemas> schemas) {
        this.lake = lake;
        this.schemas = schemas;
    }

    public SideFiles files() {
        return lake.changeSegments(schemas().latest());
    }

    public StagingFolder staging() {
        return new StagingFolder(lake.stagedSegments(schemas().latest()));
    }

    /** Of all the files, listed or not. */
    public Set<String> names() {
        try {
            return new HashSet<>(files().list());
        } catch (IOException failure) {
            throw DiskErrors.describe("list", Storage.path(files().location("")), failure);
        }
    }

    public SegmentDrafts drafts() {
        return new SegmentDrafts(this);
    }

    public void markUntidy() {
        untidy.set(true);
    }

    /**
     * Removes every file that is neither a draft, nor listed now, nor listed in the checkpoint.
     *
     * @param listed asked last, since a draft is listed before it is released
     * @param confirmOwner run after the listing, so that no file of a later owner is taken for unused
     */
    public void sweep(Collection<Segment> checkpointed, Supplier<Collection<Segment>> listed, Runnable confirmOwner) {
        if (!untidy.getAndSet(false)) {
            return;
        }
        SideFiles files = files();
        boolean swept = false;
        try {
            Set<String> unused = new HashSet<>(files.list());
            unused.removeAll(drafts);
            listed.get().forEach(segment -> unused.remove(segment.fileName()));
            int unlisted = unused.size();
            checkpointed.forEach(segment -> unused.remove(segment.fileName()));
            if (!unused.isEmpty()) {
                confirmOwner.run();
            }
            files.delete(unused);
            swept = unused.size() == unlisted;
        } catch (IOException failure) {
            throw DiskErrors.describe("remove old change segments in", Storage.path(files.location("")), failure);
        } finally {
            if (!swept) {
                markUntidy();
            }
        }
    }

    BlockSchemas schemas() {
        return schemas.get();
    }

    void protect(String name) {
        drafts.add(name);
    }

    void release(List<String> names) {
        names.forEach(drafts::remove);
    }
}
