package dev.forebay.presto;

import com.facebook.presto.spi.classloader.ThreadContextClassLoader;
import dev.forebay.client.split.FileAccess;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataInputStream;

/** Reads HDFS and S3 straight from a worker. It is loaded only on request, since Hadoop is not in the plugin's jar. */
final class HadoopFiles implements FileAccess {
    private final Configuration configuration = new Configuration();

    HadoopFiles(List<Path> configFiles) {
        configuration.setClassLoader(HadoopFiles.class.getClassLoader());
        configFiles.forEach(file -> configuration.addResource(new org.apache.hadoop.fs.Path(file.toUri())));
    }

    @Override
    public Optional<OpenFile> open(String location) throws IOException {
        if (location.startsWith("/") || (location.startsWith("s3a:") && !hasS3Settings())) {
            return Optional.empty();
        }
        // Hadoop finds its file systems through the thread's class loader, which is Presto's and cannot see them.
        try (ThreadContextClassLoader ignored = new ThreadContextClassLoader(configuration.getClassLoader())) {
            org.apache.hadoop.fs.Path path = new org.apache.hadoop.fs.Path(location);
            return Optional.of(new Opened(path.getFileSystem(configuration).open(path)));
        }
    }

    /** Without any, S3A would look for Amazon's endpoint and for credentials that nobody gave it. */
    private boolean hasS3Settings() {
        return configuration.get("fs.s3a.endpoint") != null
                || configuration.get("fs.s3a.endpoint.region") != null
                || configuration.get("fs.s3a.access.key") != null;
    }

    private record Opened(FSDataInputStream stream) implements OpenFile {
        @Override
        public void readFully(long position, byte[] target, int offset, int length) throws IOException {
            stream.readFully(position, target, offset, length);
        }

        @Override
        public void close() throws IOException {
            stream.close();
        }
    }
}
