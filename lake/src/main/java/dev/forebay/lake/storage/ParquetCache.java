package dev.forebay.lake.storage;

import dev.forebay.disk.Disk;
import dev.forebay.disk.LocalDisk;
import dev.forebay.disk.UriPath;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Local copies of the Parquet inside log and tombstone files, which DuckDB cannot read in place. Past the bound, the
 * copies that nobody is reading go, least recently used first. Nothing here is durable or outlives the process.
 */
public final class ParquetCache implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(ParquetCache.class);

    private final Path folder;
    private final long maxBytes;
    private final Map<Path, Copy> copies = new LinkedHashMap<>(16, 0.75f, true);
    private @Nullable String namePrefix;
    private long namesGiven;
    private long bytes;

    /** Writes the Parquet that one file holds. */
    public interface Extractor {
        void extractTo(OutputStream parquet) throws IOException;
    }

    private static final class Copy {
        final Path path;
        final long bytes;
        int readers;
        boolean forgotten;

        Copy(Path path, long bytes) {
            this.path = path;
            this.bytes = bytes;
        }
    }

    public ParquetCache(Path folder, long maxBytes) {
        this.folder = folder;
        this.maxBytes = maxBytes;
    }

    /** A free name for a new local file. */
    public synchronized Draft draft() throws IOException {
        if (namePrefix == null) {
            // Names never repeat, since DuckDB remembers what it has read from a path.
            new LocalDisk().delete(folder);
            namePrefix = Long.toHexString(ThreadLocalRandom.current().nextLong());
        }
        Files.createDirectories(folder);
        return new Draft(folder.resolve(namePrefix + "-" + namesGiven++ + ".parquet"));
    }

    public Lease lease() {
        return new Lease();
    }

    public synchronized void forget(Path source) {
        Copy copy = copies.remove(source);
        if (copy != null) {
            copy.forgotten = true;
            deleteIfUnused(copy);
        }
    }

    /** Keeps the copy of a staged file for the place that it was moved to. */
    public synchronized void moved(Path from, Path to) {
        Copy copy = copies.remove(from);
        if (copy != null) {
            forget(to);
            copies.put(to, copy);
        }
    }

    public synchronized void forgetUnder(Path sourceFolder) {
        copies.keySet().stream()
                .filter(source -> source.startsWith(sourceFolder))
                .toList()
                .forEach(this::forget);
    }

    @Override
    public synchronized void close() {
        List.copyOf(copies.keySet()).forEach(this::forget);
    }

    private void evict() {
        for (Iterator<Copy> oldest = copies.values().iterator(); bytes > maxBytes && oldest.hasNext(); ) {
            Copy copy = oldest.next();
            if (copy.readers == 0) {
                oldest.remove();
                copy.forgotten = true;
                deleteIfUnused(copy);
            }
        }
    }

    private void deleteIfUnused(Copy copy) {
        if (copy.forgotten && copy.readers == 0) {
            bytes -= copy.bytes;
            delete(copy.path);
        }
    }

    private static void delete(Path file) {
        try {
            Files.deleteIfExists(file);
        } catch (IOException failure) {
            LOG.warn("Cannot remove the cached file {}", file, failure);
        }
    }

    /** A local file that is being made. Closing removes it, unless it was kept. */
    public final class Draft implements AutoCloseable {
        private final Path path;
        private boolean kept;

        private Draft(Path path) {
            this.path = path;
        }

        public Path path() {
            return path;
        }

        /** From now on this is the copy of what {@code source} holds. */
        public void keepFor(Path source) throws IOException {
            synchronized (ParquetCache.this) {
                add(source);
                evict();
            }
        }

        /** For a plain Parquet file that was just written to {@code source}: kept only if that is not local. */
        public void keepIfRemote(Path source) throws IOException {
            if (UriPath.isRemote(source)) {
                keepFor(source);
            }
        }

        private Copy add(Path source) throws IOException {
            Copy copy = new Copy(path, Files.size(path));
            forget(source);
            copies.put(source, copy);
            bytes += copy.bytes;
            kept = true;
            return copy;
        }

        @Override
        public void close() {
            if (!kept) {
                delete(path);
            }
        }
    }

    /** Keeps the copies that it gave until it is closed. */
    public final class Lease implements AutoCloseable {
        private final List<Copy> held = new ArrayList<>();

        /** A path at which DuckDB can read a plain Parquet file of the warehouse. */
        public Path readable(Disk disk, Path source) throws IOException {
            return source;
        }

        /** As for one file, but fetches several at a time. */
        public List<Path> readable(Disk disk, List<Path> sources) throws IOException {
            return sources;
        }

        public Path copyOf(Path source, Extractor extractor) throws IOException {
            synchronized (ParquetCache.this) {
                Copy copy = copies.get(source);
                if (copy != null) {
                    return hold(copy);
                }
            }
            try (Draft draft = draft()) {
                try (OutputStream parquet = Files.newOutputStream(draft.path())) {
                    extractor.extractTo(parquet);
                }
                synchronized (ParquetCache.this) {
                    Copy madeMeanwhile = copies.get(source);
                    return hold(madeMeanwhile != null ? madeMeanwhile : draft.add(source));
                }
            }
        }

        private Path hold(Copy copy) {
            copy.readers++;
            held.add(copy);
            evict();
            return copy.path;
        }

        @Override
        public void close() {
            synchronized (ParquetCache.this) {
                for (Copy copy : held) {
                    copy.readers--;
                    deleteIfUnused(copy);
                }
                held.clear();
                evict();
            }
        }
    }
}
