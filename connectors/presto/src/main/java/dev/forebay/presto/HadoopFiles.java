package dev.forebay.presto;

import com.facebook.presto.spi.classloader.ThreadContextClassLoader;
import dev.forebay.client.split.FileAccess;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataInputStream;

/** Reads HDFS and S3 straight from a worker. It is loaded only on request, since Hadoop is not in the plugin's jar. */
final class HadoopFiles implements FileAccess {
    private final Configuration configuration = new Configuration();
    private final Set<String> given = new HashSet<>();

    HadoopFiles(List<Path> configFiles) {
        Configuration own = new Configuration(false);
        configFiles.forEach(file -> own.addResource(new org.apache.hadoop.fs.Path(file.toUri())));
        own.forEach(setting -> given.add(setting.getKey()));
        configuration.setClassLoader(HadoopFiles.class.getClassLoader());
        configuration.addResource(own);
    }

    @Override
    public Optional<OpenFile> open(String location) throws IOException {
        org.apache.hadoop.fs.Path path = new org.apache.hadoop.fs.Path(location);
        URI uri = path.toUri();
        if (uri.getScheme() == null || (uri.getScheme().equals("s3a") && !namesCredentials(uri.getAuthority()))) {
            return Optional.empty();
        }
        // Hadoop finds its file systems through the thread's class loader, which is Presto's and cannot see them.
        try (ThreadContextClassLoader ignored = new ThreadContextClassLoader(configuration.getClassLoader())) {
            return Optional.of(new Opened(path.getFileSystem(configuration).open(path)));
        }
    }

    /** Left to its defaults, S3A would ask the machine's metadata service for some. */
    private boolean namesCredentials(String bucket) {
        return Stream.of("fs.s3a.", "fs.s3a.bucket." + bucket + ".")
                .flatMap(prefix -> Stream.of(prefix + "access.key", prefix + "aws.credentials.provider"))
                .anyMatch(given::contains);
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
