package dev.forebay.lake.storage;

import dev.forebay.disk.AtomicFile;
import dev.forebay.disk.DiskFile;
import dev.forebay.disk.FileStatus;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FileAlreadyExistsException;
import org.apache.hadoop.fs.Options;
import org.apache.hadoop.hdfs.DistributedFileSystem;
import org.apache.hadoop.hdfs.client.HdfsDataInputStream;
import org.apache.hadoop.hdfs.protocol.AlreadyBeingCreatedException;
import org.apache.hadoop.ipc.RemoteException;

/** One HDFS. The name node logs each change of a name before it answers, and data nodes sync each block as it ends. */
final class HdfsDisk extends RemoteDisk {
    private static final int PIECE_BYTES = 256 << 10;

    private final DistributedFileSystem hdfs = new DistributedFileSystem();

    private HdfsDisk(StorageSettings settings) {
        super(settings.timeout());
    }

    /** Sends nothing yet. */
    static RemoteDisk connect(String nameNode, StorageSettings settings) throws IOException {
        HdfsDisk disk = new HdfsDisk(settings);
        Configuration hadoop = HadoopSettings.of(settings);
        try {
            disk.hdfs.initialize(URI.create("hdfs://" + nameNode), hadoop);
        } catch (IllegalArgumentException unknownHost) {
            throw new IOException(firstLine(unknownHost), unknownHost);
        }
        return disk;
    }

    @Override
    public DiskFile openToRead(Path file) throws IOException {
        HdfsDataInputStream input = call(file, () -> (HdfsDataInputStream) hdfs.open(named(file)));
        long size = input.getVisibleLength();
        return new RangedFile(file, new RangedFile.Source() {
            @Override
            public RangedFile.Range fetch(long position, int bytes) throws IOException {
                return call(file, () -> {
                    byte[] found = new byte[(int) Math.max(0, Math.min(bytes, size - position))];
                    input.readFully(position, found);
                    return new RangedFile.Range(position, found, size);
                });
            }

            @Override
            public void close() throws IOException {
                input.close();
            }
        });
    }

    /** The temporary name never repeats, so a rename that arrives after its timeout cannot publish a later half file. */
    @Override
    public void replace(Path file, AtomicFile.Content content) throws IOException {
        Path temporary =
                AtomicFile.temporaryFor(file.resolveSibling(UUID.randomUUID().toString()));
        write(temporary, content);
        try {
            rename(temporary, file);
        } catch (IOException failure) {
            cleanUp(failure, () -> delete(temporary));
            throw failure;
        }
    }

    @Override
    public void write(Path file, AtomicFile.Content content) throws IOException {
        fill(file, call(file, () -> create(file, true)), content);
    }

    @Override
    public boolean createIfAbsent(Path file, byte[] bytes) throws IOException {
        Optional<FSDataOutputStream> created = call(file, () -> {
            try {
                return Optional.of(create(file, false));
            } catch (FileAlreadyExistsException taken) {
                return Optional.empty();
            } catch (RemoteException failure) {
                if (failure.getClassName().equals(AlreadyBeingCreatedException.class.getName())) {
                    return Optional.empty();
                }
                throw failure;
            }
        });
        if (created.isPresent()) {
            fill(file, created.get(), opened -> opened.write(0, ByteBuffer.wrap(bytes)));
        }
        return created.isPresent();
    }

    @Override
    public void createFolders(Path folder) throws IOException {
        call(folder, () -> hdfs.mkdirs(named(folder)));
    }

    @Override
    public void rename(Path from, Path to) throws IOException {
        call(from, () -> {
            try {
                hdfs.rename(named(from), named(to), Options.Rename.OVERWRITE);
            } catch (FileNotFoundException sourceOrFolder) {
                // Whoever takes the folder of a temporary name away means the rename to fail.
                if (AtomicFile.isTemporary(to)) {
                    throw sourceOrFolder;
                }
                hdfs.mkdirs(named(to).getParent());
                hdfs.rename(named(from), named(to), Options.Rename.OVERWRITE);
            }
            return true;
        });
    }

    @Override
    public void delete(Path path) throws IOException {
        call(path, () -> hdfs.delete(named(path), true));
    }

    @Override
    public List<FileStatus> listStatus(Path folder) throws IOException {
        try {
            return Arrays.stream(call(folder, () -> hdfs.listStatus(named(folder))))
                    // A file lists as itself.
                    .filter(found -> found.getPath().depth() > folder.getNameCount())
                    .map(found -> statusOf(folder.resolve(found.getPath().getName()), found))
                    .sorted(Comparator.comparing(FileStatus::name))
                    .toList();
        } catch (NoSuchFileException missing) {
            return List.of();
        }
    }

    @Override
    public Optional<FileStatus> status(Path path) throws IOException {
        try {
            return Optional.of(statusOf(path, call(path, () -> hdfs.getFileStatus(named(path)))));
        } catch (NoSuchFileException missing) {
            return Optional.empty();
        }
    }

    @Override
    public void close() throws IOException {
        hdfs.close();
    }

    @Override
    IOException explain(Path path, Exception failure) {
        if (failure instanceof FileNotFoundException) {
            return new NoSuchFileException(path.toString());
        }
        String reason = firstLine(failure).replaceFirst("; For more details see:.*", "");
        return new IOException("HDFS failed: " + reason, failure);
    }

    private FSDataOutputStream create(Path file, boolean overwrite) throws IOException {
        return hdfs.createFile(named(file))
                .recursive()
                .overwrite(overwrite)
                .syncBlock()
                .build();
    }

    private void fill(Path file, FSDataOutputStream output, AtomicFile.Content content) throws IOException {
        Upload.Pieces send = (bytes, length) -> call(file, () -> {
            output.write(bytes, 0, length);
            return true;
        });
        try {
            Upload upload = new Upload(PIECE_BYTES, send);
            content.writeTo(upload);
            upload.finish(send);
            call(file, () -> {
                output.close();
                return true;
            });
        } catch (IOException | RuntimeException failure) {
            cleanUp(failure, output);
            cleanUp(failure, () -> delete(file));
            throw failure;
        }
    }

    private static FileStatus statusOf(Path path, org.apache.hadoop.fs.FileStatus found) {
        return new FileStatus(
                path, found.isDirectory(), found.getLen(), Instant.ofEpochMilli(found.getModificationTime()));
    }

    private static org.apache.hadoop.fs.Path named(Path path) {
        return new org.apache.hadoop.fs.Path(null, null, "/" + keyOf(path));
    }
}
