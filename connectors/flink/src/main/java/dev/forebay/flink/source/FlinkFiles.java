package dev.forebay.flink.source;

import dev.forebay.client.split.FileAccess;
import java.io.EOFException;
import java.io.IOException;
import java.util.Optional;
import java.util.Set;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.fs.FSDataInputStream;
import org.apache.flink.core.fs.FileSystem;
import org.apache.flink.core.fs.Path;
import org.apache.flink.core.fs.UnsupportedFileSystemSchemeException;

/** The warehouse through Flink's own file systems, where it has them. */
final class FlinkFiles implements FileAccess {
    private static final Set<String> S3_SETTINGS = Set.of("s3.endpoint", "s3.access-key", "s3.access.key");

    /** With no setting, an S3 plugin would try the cloud's defaults, which need not lead to the warehouse. */
    private final boolean knowsS3;

    FlinkFiles(Configuration settings) {
        knowsS3 = S3_SETTINGS.stream().anyMatch(settings::containsKey);
    }

    @Override
    public Optional<OpenFile> open(String location) throws IOException {
        if (!location.startsWith("hdfs:") && !(knowsS3 && location.startsWith("s3a:"))) {
            return Optional.empty();
        }
        Path path = new Path(location);
        try {
            return Optional.of(
                    new Opened(FileSystem.getUnguardedFileSystem(path.toUri()).open(path)));
        } catch (UnsupportedFileSystemSchemeException noPlugin) {
            return Optional.empty();
        }
    }

    private record Opened(FSDataInputStream stream) implements OpenFile {
        @Override
        public void readFully(long position, byte[] target, int offset, int length) throws IOException {
            stream.seek(position);
            if (stream.readNBytes(target, offset, length) < length) {
                throw new EOFException("The file ends before byte " + (position + length));
            }
        }

        @Override
        public void close() throws IOException {
            stream.close();
        }
    }
}
