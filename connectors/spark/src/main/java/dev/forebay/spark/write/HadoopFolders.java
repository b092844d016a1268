package dev.forebay.spark.write;

import dev.forebay.client.FolderAccess;
import dev.forebay.spark.read.HadoopFiles;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Optional;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FSDataOutputStreamBuilder;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hdfs.DistributedFileSystem;

/** The folder of a direct write through Spark's own file systems, for one task. */
final class HadoopFolders implements FolderAccess {
    private final HadoopFiles files;

    HadoopFolders(Configuration settings) {
        files = new HadoopFiles(settings);
    }

    /** Hadoop's local file system syncs nothing, and adds files of checksums. */
    @Override
    public Optional<Folder> open(String location) throws IOException {
        Optional<Folder> local = LOCAL.open(location);
        return local.isPresent()
                ? local
                : files.attempt(location, (path, settings) -> new HadoopFolder(path.getFileSystem(settings), path));
    }

    private record HadoopFolder(FileSystem files, Path folder) implements Folder {
        @Override
        public boolean has(String name) throws IOException {
            return files.exists(new Path(folder, name));
        }

        @Override
        public void write(String name, List<ByteBuffer> content) throws IOException {
            FSDataOutputStreamBuilder<?, ?> file =
                    files.createFile(new Path(folder, name)).overwrite(false);
            if (file instanceof DistributedFileSystem.HdfsDataOutputStreamBuilder hdfs) {
                hdfs.syncBlock();
            }
            try (FSDataOutputStream out = file.build()) {
                for (ByteBuffer part : content) {
                    out.write(part.array(), part.arrayOffset() + part.position(), part.remaining());
                }
            }
        }

        @Override
        public void delete(String name) throws IOException {
            files.delete(new Path(folder, name), false);
        }
    }
}
