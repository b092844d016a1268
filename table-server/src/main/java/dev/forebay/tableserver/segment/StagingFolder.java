package dev.forebay.tableserver.segment;

import dev.forebay.disk.DiskErrors;
import dev.forebay.lake.SideFiles;
import dev.forebay.lake.storage.Storage;
import dev.forebay.model.direct.DirectWriteId;
import dev.forebay.model.error.ForebayException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** The files of a table's direct writes, until a commit moves or copies them among its segments. */
public final class StagingFolder {
    private final SideFiles files;

    public StagingFolder(SideFiles files) {
        this.files = files;
    }

    SideFiles files() {
        return files;
    }

    public String location() {
        return files.location("");
    }

    public void open(DirectWriteId write) {
        store(write.openingFileName(), new byte[0]);
    }

    public boolean isOpen(DirectWriteId write, Instant now) {
        return !write.hasExpired(now) && names().contains(write.openingFileName());
    }

    public void store(String name, byte[] content) {
        try {
            files.write(name, sink -> sink.write(ByteBuffer.wrap(content)));
        } catch (IOException failure) {
            throw failed("write to", failure);
        }
    }

    public Set<String> names() {
        try {
            return new HashSet<>(files.list());
        } catch (IOException failure) {
            throw failed("list", failure);
        }
    }

    /** The opening file goes first: a task that sees it after writing a file knows that the listing will find that file. */
    public void remove(DirectWriteId write) {
        delete(List.of(write.openingFileName()));
        delete(names().stream().filter(name -> name.startsWith(write + ".")).toList());
    }

    /** Removes the files of the writes that have expired, and those that late tasks have added to ended ones. */
    public void removeAbandoned(Instant now) {
        Set<String> found = names();
        if (!found.isEmpty()) {
            // A listing is not atomic, so it can have a write's file and lack its older opening file.
            Set<String> later = names();
            delete(found.stream()
                    .filter(name -> DirectWriteId.ofFile(name)
                            .filter(write -> write.hasExpired(now) || !later.contains(write.openingFileName()))
                            .isPresent())
                    .toList());
        }
    }

    private void delete(List<String> names) {
        try {
            files.delete(names);
        } catch (IOException failure) {
            throw failed("remove files in", failure);
        }
    }

    private ForebayException failed(String action, IOException failure) {
        return DiskErrors.describe(action, Storage.path(location()), failure);
    }
}
