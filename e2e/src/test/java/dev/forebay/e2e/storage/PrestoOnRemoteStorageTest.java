package dev.forebay.e2e.storage;

import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.e2e.harness.EngineProcess;
import dev.forebay.e2e.harness.ServerProcess;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** Presto reads HDFS and S3 by itself if it has Hadoop's jars and settings, and through the server if not. */
@Tag("slow")
@ExtendWith(StorageServer.Shared.class)
class PrestoOnRemoteStorageTest {
    private static final Pattern HADOOP_JARS = Pattern.compile(
            "/(hadoop-client-api|hadoop-client-runtime|hadoop-aws|software/amazon|httpcomponents|reactive-streams|commons-logging|commons-lang3)/");
    private static final String DETOUR = "are fetched through the server";

    @TempDir
    Path folder;

    @Test
    void givesTheSameRowsEitherWay(MiniHdfs hdfs, SeaweedS3 s3) throws IOException {
        try (ServerProcess onHdfs = serve("hdfs", hdfs);
                ServerProcess onS3 = serve("s3", s3)) {
            installHadoop(Map.of(
                    "fs.s3a.endpoint",
                    s3.endpoint(),
                    "fs.s3a.endpoint.region",
                    "us-east-1",
                    "fs.s3a.path.style.access",
                    "true",
                    "fs.s3a.aws.credentials.provider",
                    "org.apache.hadoop.fs.s3a.SimpleAWSCredentialsProvider",
                    "fs.s3a.access.key",
                    SeaweedS3.ACCESS_KEY,
                    "fs.s3a.secret.key",
                    SeaweedS3.SECRET_KEY));
            addDirectCatalog("hdfs", onHdfs);
            addDirectCatalog("s3", onS3);
            try (EngineProcess presto = EngineProcess.start("presto", onS3.url(), folder)) {
                assertReads(presto, "hdfs");
                assertReads(presto, "s3");
                assertThat(presto.log().lines()).noneMatch(line -> line.contains(DETOUR));
                assertReads(presto, "forebay");
                assertThat(presto.log().lines().filter(line -> line.contains(DETOUR)))
                        .hasSize(1);

                onHdfs.kill();
                assertThat(presto.refusal("SELECT * FROM hdfs.default.t"))
                        .contains("FOREBAY_UNAVAILABLE", onHdfs.url());
            }
        }
    }

    private static void assertReads(EngineProcess presto, String catalog) {
        assertThat(presto.sql("SELECT * FROM " + catalog + ".default.t ORDER BY id"))
                .containsExactly("1|1|10:30 a+b", "2|2|100%", "3|3|größe/水");
    }

    private ServerProcess serve(String name, StorageServer storage) throws IOException {
        ServerProcess server = new ServerProcess(folder.resolve(name))
                .start("--warehouse", storage.newFolder(), "--config", storage.configFile(folder));
        try {
            Stream.of(
                            "CREATE TABLE t (id INT, v INT, p VARCHAR, PRIMARY KEY (id, p)) PARTITIONED BY (p) WITH ('buckets' = '1')",
                            "INSERT INTO t VALUES (1, 1, '10:30 a+b'), (2, 1, '100%'), (3, 1, 'größe/水')",
                            "CALL flush('t')",
                            "CALL compact('t')",
                            "INSERT INTO t VALUES (2, 2, '100%')",
                            "CALL flush('t')",
                            "INSERT INTO t VALUES (3, 3, 'größe/水')")
                    .forEach(server.http()::sql);
            return server;
        } catch (RuntimeException failure) {
            server.close();
            throw failure;
        }
    }

    private void installHadoop(Map<String, String> settings) throws IOException {
        Path plugin = Files.createDirectories(folder.resolve("plugin/forebay"));
        for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
            if (HADOOP_JARS.matcher(entry).find()) {
                Files.createSymbolicLink(plugin.resolve(Path.of(entry).getFileName()), Path.of(entry));
            }
        }
        Files.writeString(
                folder.resolve("core-site.xml"),
                settings.entrySet().stream()
                        .map(setting -> "<property><name>%s</name><value>%s</value></property>"
                                .formatted(setting.getKey(), setting.getValue()))
                        .collect(Collectors.joining("", "<configuration>", "</configuration>")));
    }

    private void addDirectCatalog(String name, ServerProcess server) throws IOException {
        Files.write(
                Files.createDirectories(folder.resolve("etc/catalog")).resolve(name + ".properties"),
                List.of(
                        "connector.name=forebay",
                        "forebay.url=" + server.url(),
                        "forebay.hadoop-config=core-site.xml"));
    }
}
