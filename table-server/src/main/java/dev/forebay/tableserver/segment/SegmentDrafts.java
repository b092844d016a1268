package dev.forebay.tableserver.segment;

import dev.forebay.disk.DiskErrors;
import dev.forebay.lake.storage.Storage;
import dev.forebay.model.segment.SegmentFormat;
import dev.forebay.tableserver.block.BlockRows;
import dev.forebay.tableserver.eventtime.Events;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Supplier;
import org.apache.arrow.memory.BufferAllocator;
import org.jspecify.annotations.Nullable;

/** Segment files that are being made. Nothing removes them until this is closed, and then only if no shard lists them. */
public final class SegmentDrafts implements AutoCloseable {
    private final SegmentFolder folder;
    private final List<String> names = new ArrayList<>();
    private Events events = Events.NONE;

    SegmentDrafts(SegmentFolder folder) {
        this.folder = folder;
    }

    /**
     * Writes a segment whose offsets start at 0.
     *
     * @param source gives unbroken ranges of rows, whose blocks this closes, and then null
     */
    public Segment write(int shard, Supplier<@Nullable BlockRows> source, BufferAllocator allocator) {
        long id = ThreadLocalRandom.current().nextLong();
        names.add(SegmentFormat.fileName(shard, id));
        folder.protect(SegmentFormat.fileName(shard, id));
        return new SegmentWriter(folder.schemas(), shard, id, allocator).write(folder.files(), source);
    }

    /** Makes a staged file one of these. No file of the segment's name may have been here before. */
    public void moveIn(StagingFolder staging, String name, Segment segment) {
        names.add(segment.fileName());
        folder.protect(segment.fileName());
        try {
            staging.files().move(name, folder.files(), segment.fileName());
        } catch (IOException failure) {
            throw DiskErrors.describe("move", Storage.path(staging.files().location(name)), failure);
        }
    }

    /** Notes the events among rows of these files, for their marker. */
    public void count(Events more) {
        events = events.plus(more);
    }

    public Events events() {
        return events;
    }

    /** Says that shards list all the files now, so that there is nothing to sweep. */
    public void listed() {
        folder.release(names);
        names.clear();
    }

    /** Leaves the files until the next start, which alone can tell whether their marker is in the log. */
    public void keep() {
        names.clear();
    }

    @Override
    public void close() {
        boolean mayBeUnused = !names.isEmpty();
        listed();
        if (mayBeUnused) {
            folder.markUntidy();
        }
    }
}
