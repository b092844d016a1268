package dev.forebay.e2e.storage;

import static org.awaitility.Awaitility.await;

import dev.forebay.disk.LocalDisk;
import dev.forebay.e2e.harness.Launcher;
import dev.forebay.e2e.harness.Outcome;
import dev.forebay.e2e.harness.ServerProcess;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.http.apache.ApacheHttpClient;
import software.amazon.awssdk.http.apache.ProxyConfiguration;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.s3.S3Client;

/** SeaweedFS, in a process of its own. */
final class SeaweedS3 extends StorageServer {
    static final String ACCESS_KEY = "forebay-test";
    static final String SECRET_KEY = "only-for-this-loopback-server";
    private static final String BUCKET = "forebay";
    private static final List<String> PARTS = List.of("s3", "master", "volume", "filer");

    private final Path folder = Files.createTempDirectory("forebay-s3-");
    private final int firstPort = ServerProcess.freePorts();
    private Process process;

    SeaweedS3() throws IOException {
        Outcome.of(new ProcessBuilder(program(), "version"), "").succeeded();
        Files.writeString(folder.resolve("identities.json"), """
                {"identities": [{"name": "test", "actions": ["Admin", "Read", "Write", "List"],
                  "credentials": [{"accessKey": "%s", "secretKey": "%s"}]}]}
                """.formatted(ACCESS_KEY, SECRET_KEY));
        start();
    }

    String endpoint() {
        return "http://127.0.0.1:" + firstPort;
    }

    @Override
    String uri() {
        return "s3a://" + BUCKET;
    }

    @Override
    Map<String, String> configuration() {
        return Map.of("s3-endpoint", endpoint(), "s3-access-key", ACCESS_KEY, "s3-secret-key", SECRET_KEY);
    }

    @Override
    void stop() {
        process.destroyForcibly().onExit().join();
    }

    /** Its sockets stay open, and nothing answers on them. */
    void freeze() {
        signal("-STOP");
    }

    void thaw() {
        signal("-CONT");
    }

    @Override
    void start() throws IOException {
        List<String> command = new ArrayList<>(List.of(
                program(),
                "-logtostderr",
                "server",
                "-s3",
                "-dir=" + folder,
                "-ip=127.0.0.1",
                "-ip.bind=127.0.0.1",
                "-master.telemetry=false",
                "-master.volumeSizeLimitMB=256",
                "-volume.max=100",
                "-volume.minFreeSpace=100MiB",
                "-s3.port.iceberg=0",
                "-s3.config=identities.json",
                "-s3.localSocket=s3.sock",
                "-filer.localSocket=filer.sock"));
        for (int i = 0; i < PARTS.size(); i++) {
            command.add("-%s.port=%d".formatted(PARTS.get(i), firstPort + 2 * i));
            command.add("-%s.port.grpc=%d".formatted(PARTS.get(i), firstPort + 2 * i + 1));
        }
        process = new ProcessBuilder(command)
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .redirectOutput(
                        Launcher.ROOT.resolve("e2e/target/seaweedfs.log").toFile())
                .start();
        try {
            awaitWrites();
        } catch (RuntimeException failure) {
            stop();
            throw failure;
        }
    }

    @Override
    public void close() throws IOException {
        stop();
        new LocalDisk().delete(folder);
    }

    /** It listens before it can store, and its first writes can stall for seconds. */
    private void awaitWrites() {
        try (S3Client client = S3Client.builder()
                .endpointOverride(URI.create(endpoint()))
                .region(Region.US_EAST_1)
                .forcePathStyle(true)
                .credentialsProvider(() -> AwsBasicCredentials.create(ACCESS_KEY, SECRET_KEY))
                .httpClientBuilder(ApacheHttpClient.builder()
                        .proxyConfiguration(ProxyConfiguration.builder()
                                .useEnvironmentVariableValues(false)
                                .build()))
                .build()) {
            await("SeaweedFS, whose log is e2e/target/seaweedfs.log")
                    .atMost(Duration.ofMinutes(2))
                    .failFast(() -> !process.isAlive())
                    .ignoreExceptionsInstanceOf(SdkException.class)
                    .untilAsserted(() -> {
                        if (client.listBuckets().buckets().isEmpty()) {
                            client.createBucket(request -> request.bucket(BUCKET));
                        }
                        for (int i = 0; i < 3; i++) {
                            client.putObject(
                                    request -> request.bucket(BUCKET).key("ready"),
                                    RequestBody.fromBytes(new byte[4096]));
                        }
                    });
        }
    }

    private void signal(String name) {
        Outcome.of(new ProcessBuilder("kill", name, Long.toString(process.pid())), "")
                .succeeded();
    }

    private static String program() {
        return Launcher.ROOT.resolve("bin/seaweedfs").toString();
    }
}
