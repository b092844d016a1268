package dev.forebay.disk;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.function.Predicate;

/**
 * A disk that fails on demand. It works on real files, so that other libraries can read them, but never really syncs:
 * it remembers what is unsynced, and {@link #restart} does to that what a power cut might. Files that were written
 * behind its back count as synced.
 *
 * <p>The mutating operations are {@code create}, {@code write}, {@code truncate}, {@code sync}, {@code createFolders},
 * {@code rename}, {@code delete} and {@code syncFolder}.
 */
public final class SimulatedDisk implements Disk {
    private final LocalDisk real = new LocalDisk();
    private final Random random;
    private final Map<Path, UnsyncedContent> contents = new TreeMap<>();
    private final UnsyncedNames names = new UnsyncedNames();
    private final Set<DiskFile> openFiles = new HashSet<>();
    private Predicate<String> crashPoint = operation -> false;
    private Predicate<Path> failingSync = path -> false;
    private boolean crashed;
    private boolean full;
    private long operations;

    public SimulatedDisk(long seed) {
        // The first draws of Random hardly differ between small seeds.
        random = new Random(new SplittableRandom(seed).nextLong());
    }

    /** Lets this many more mutating operations through, and crashes in place of the next. */
    public synchronized void crashAfter(int mutatingOperations) {
        long last = operations + mutatingOperations;
        crashPoint = operation -> operations >= last;
    }

    /** Crashes in place of the first mutating operation whose "operation path" matches. A rename gives its target. */
    public synchronized void crashWhen(Predicate<String> operationAndPath) {
        crashPoint = operationAndPath;
    }

    /** From now on every call but {@code close} throws. */
    public synchronized void crash() {
        crashed = true;
    }

    public synchronized boolean hasCrashed() {
        return crashed;
    }

    /** Fails the next sync of a matching file or folder. A file's unsynced bytes may then never reach the disk. */
    public synchronized void failNextSync(Predicate<Path> path) {
        failingSync = path;
    }

    /** While full, a write that grows a file fails, maybe after a part of it was done. */
    public synchronized void setFull(boolean full) {
        this.full = full;
    }

    /** The mutating operations so far. */
    public synchronized long operations() {
        return operations;
    }

    /** Crashes if it has not yet, applies the power cut to the real files, and gives a new disk. This one stays dead. */
    public synchronized SimulatedDisk restart() {
        crashed = true;
        try {
            for (DiskFile file : openFiles) {
                file.close();
            }
            for (Map.Entry<Path, UnsyncedContent> file : contents.entrySet()) {
                if (!file.getValue().isDurable() && Files.exists(file.getKey())) {
                    Files.write(file.getKey(), afterPowerCut(file.getKey()));
                }
            }
            contents.clear();
            names.cutPower(random);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return new SimulatedDisk(random.nextLong());
    }

    @Override
    public synchronized DiskFile open(Path file) throws IOException {
        Path path = normal(file);
        checkAlive();
        if (!Files.exists(path)) {
            begin("create", path);
            Files.createFile(path);
            contents.remove(path);
            names.created(path);
        }
        DiskFile opened = real.open(path);
        if (!contents.containsKey(path)) {
            contents.put(path, new UnsyncedContent(opened.size()));
        }
        return new SimulatedFile(path, opened, contents.get(path));
    }

    @Override
    public synchronized DiskFile openToRead(Path file) throws IOException {
        checkAlive();
        Path path = normal(file);
        DiskFile opened = real.openToRead(path);
        return new SimulatedFile(path, opened, contents.getOrDefault(path, new UnsyncedContent(opened.size())));
    }

    @Override
    public synchronized boolean createIfAbsent(Path file, byte[] bytes) throws IOException {
        Path path = normal(file);
        begin("create", path);
        // Other processes compete for the name, so the real disk decides.
        if (!real.createIfAbsent(path, bytes)) {
            return false;
        }
        contents.remove(path);
        names.created(path);
        return true;
    }

    @Override
    public synchronized Optional<FileStatus> status(Path path) throws IOException {
        checkAlive();
        return real.status(path);
    }

    @Override
    public synchronized void createFolders(Path folder) throws IOException {
        checkAlive();
        Path path = normal(folder);
        if (!Files.isDirectory(path)) {
            createFolders(path.getParent());
            begin("createFolders", path);
            Files.createDirectories(path);
            names.sync(path.getParent());
        }
    }

    @Override
    public synchronized void rename(Path from, Path to) throws IOException {
        Path source = normal(from);
        Path target = normal(to);

        begin("rename", target);
        Map<Path, byte[]> replaced = survivorsIn(target);
        real.rename(source, target);
        contents.keySet().removeIf(path -> path.startsWith(target));
        for (Path path : List.copyOf(contents.keySet())) {
            if (path.startsWith(source)) {
                contents.put(target.resolve(source.relativize(path)), contents.remove(path));
            }
        }
        names.renamed(source, target, replaced);
    }

    @Override
    public synchronized void delete(Path doomed) throws IOException {
        checkAlive();
        Path path = normal(doomed);
        if (Files.exists(path)) {
            begin("delete", path);
            names.deleted(path, survivorsIn(path));
            real.delete(path);
            contents.keySet().removeIf(file -> file.startsWith(path));
        }
    }

    @Override
    public synchronized void syncFolder(Path folder) throws IOException {
        Path path = normal(folder);
        begin("syncFolder", path);
        if (!Files.isDirectory(path)) {
            throw new NoSuchFileException(path.toString());
        }
        if (syncFails(path)) {
            throw new IOException("Input/output error");
        }
        names.sync(path);
    }

    @Override
    public synchronized List<Path> list(Path folder) throws IOException {
        checkAlive();
        return real.list(folder);
    }

    /** What would come back of the files at or under a path, should their removal be undone. */
    private Map<Path, byte[]> survivorsIn(Path path) throws IOException {
        Map<Path, byte[]> files = new TreeMap<>();
        if (Files.isDirectory(path)) {
            for (Path child : real.list(path)) {
                files.putAll(survivorsIn(child));
            }
        } else if (Files.exists(path)) {
            files.put(path, afterPowerCut(path));
        }
        return files;
    }

    private byte[] afterPowerCut(Path path) throws IOException {
        try (DiskFile file = real.openToRead(path)) {
            return contents.getOrDefault(path, new UnsyncedContent(file.size())).afterPowerCut(file, random);
        }
    }

    private void begin(String operation, Path path) throws IOException {
        crashed = crashed || crashPoint.test(operation + " " + path);
        checkAlive();
        operations++;
    }

    private void checkAlive() throws IOException {
        if (crashed) {
            throw new IOException("The simulated disk has crashed");
        }
    }

    private boolean syncFails(Path path) {
        boolean fails = failingSync.test(path);
        if (fails) {
            failingSync = any -> false;
        }
        return fails;
    }

    private static Path normal(Path path) {
        return path.toAbsolutePath().normalize();
    }

    private final class SimulatedFile implements DiskFile {
        private final Path path;
        private final DiskFile file;
        private final UnsyncedContent content;

        SimulatedFile(Path path, DiskFile file, UnsyncedContent content) {
            this.path = path;
            this.file = file;
            this.content = content;
            openFiles.add(file);
        }

        @Override
        public long size() throws IOException {
            synchronized (SimulatedDisk.this) {
                checkAlive();
                return file.size();
            }
        }

        @Override
        public void read(long position, ByteBuffer into) throws IOException {
            synchronized (SimulatedDisk.this) {
                checkAlive();
                file.read(position, into);
            }
        }

        @Override
        public void write(long position, ByteBuffer... buffers) throws IOException {
            ByteBuffer all = ByteBuffer.allocate(
                    Arrays.stream(buffers).mapToInt(ByteBuffer::remaining).sum());
            Arrays.stream(buffers).forEach(all::put);
            byte[] bytes = all.array();
            synchronized (SimulatedDisk.this) {
                begin("write", path);
                boolean refused = full && bytes.length > 0 && position + bytes.length > file.size();
                if (refused) {
                    bytes = Arrays.copyOf(bytes, random.nextBoolean() ? 0 : random.nextInt(bytes.length));
                }
                if (bytes.length > 0) {
                    content.beforeWrite(file, position, bytes);
                    file.write(position, ByteBuffer.wrap(bytes));
                }
                if (refused) {
                    throw new IOException("No space left on device");
                }
            }
        }

        @Override
        public void truncate(long size) throws IOException {
            synchronized (SimulatedDisk.this) {
                begin("truncate", path);
                content.beforeTruncate(file, size);
                file.truncate(size);
            }
        }

        @Override
        public void sync() throws IOException {
            synchronized (SimulatedDisk.this) {
                begin("sync", path);
                if (syncFails(path)) {
                    content.failSync(file, random);
                    throw new IOException("Input/output error");
                }
                content.sync(file);
            }
        }

        @Override
        public void close() throws IOException {
            synchronized (SimulatedDisk.this) {
                openFiles.remove(file);
                file.close();
            }
        }
    }
}
