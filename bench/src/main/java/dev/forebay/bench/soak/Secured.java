package dev.forebay.bench.soak;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.forebay.bench.measure.Settings;
import dev.forebay.bench.process.PeerProcess;
import dev.forebay.bench.process.ServerGroup;
import dev.forebay.bench.process.ServerProcess;
import dev.forebay.client.ClientSettings;
import dev.forebay.client.ForebayClient;
import dev.forebay.model.service.NodeAddress;
import dev.forebay.model.tls.Trust;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.HttpURLConnection;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.Base64;
import java.util.HashMap;
import java.util.Map;
import java.util.Properties;
import java.util.UUID;
import java.util.function.UnaryOperator;
import javax.net.ssl.SSLContext;
import javax.security.auth.callback.Callback;
import javax.security.auth.callback.NameCallback;
import javax.security.auth.callback.PasswordCallback;
import org.apache.thrift.transport.TSaslClientTransport;
import org.apache.thrift.transport.TSocket;
import org.apache.thrift.transport.TTransport;
import org.apache.thrift.transport.TTransportException;
import redis.clients.jedis.DefaultJedisClientConfig;
import redis.clients.jedis.Jedis;

/** Servers that ask for a password and speak TLS, and the clients of each of their ports. */
final class Secured implements AutoCloseable {
    private static final String USER = "admin";

    private final String password = UUID.randomUUID().toString();
    private final Path certificate;
    private final Path secret;
    private final ServerGroup servers;
    private final NodeAddress address;
    private final String url;
    private final SSLContext tls;
    private final HttpClient http;

    Secured(Settings settings, Path folder, int nodes) throws IOException, InterruptedException {
        certificate = folder.resolve("node.crt");
        Path key = folder.resolve("node.key");
        new PeerProcess(
                        new ProcessBuilder(
                                "openssl",
                                "req",
                                "-x509",
                                "-newkey",
                                "rsa:2048",
                                "-nodes",
                                "-days",
                                "90",
                                "-keyout",
                                key.toString(),
                                "-out",
                                certificate.toString(),
                                "-subj",
                                "/CN=forebay",
                                "-addext",
                                "subjectAltName=IP:" + ServerProcess.HOST),
                        folder.resolve("openssl.log"))
                .awaitSuccess();
        secret = Files.writeString(folder.resolve("secret"), password);
        servers = new ServerGroup(
                settings,
                folder.resolve("servers"),
                nodes,
                "--memory=1g",
                "--tls-cert=" + certificate,
                "--tls-key=" + key,
                "--admin-password-file=" + secret,
                "--cluster-secret-file=" + secret);
        address = NodeAddress.parse(servers.nodes().get(0).address());
        url = "https://" + address;
        tls = Trust.in(certificate).context();
        http = HttpClient.newBuilder()
                .sslContext(tls)
                .version(HttpClient.Version.HTTP_1_1)
                .build();
    }

    ServerGroup servers() {
        return servers;
    }

    ForebayClient client() {
        return ForebayClient.connect(
                url, ClientSettings.defaults().trusting(certificate).withPassword(USER, password));
    }

    /** A node of its own that asks for no password, and trusts these. */
    ServerProcess startStandby(Settings settings, Path data) throws IOException, InterruptedException {
        return new ServerProcess(settings, data, "--memory=1g", "--tls-ca=" + certificate);
    }

    void lead(ServerProcess standby) throws IOException, InterruptedException {
        standby.command(
                "standby",
                "follow",
                url,
                "--primary-user=" + USER,
                "--primary-password-file=" + secret,
                "--url=" + standby.url());
    }

    void backUpTo(Path folder) throws IOException, InterruptedException {
        servers.nodes()
                .get(0)
                .command(
                        "backup",
                        folder.toString(),
                        "--url=" + url,
                        "--user=" + USER,
                        "--password-file=" + secret,
                        "--tls-ca=" + certificate);
    }

    Map<String, String> connectorOptions() {
        return Map.of("url", url, "user", USER, "password-file", secret.toString(), "tls-ca", certificate.toString());
    }

    Connection flightSql() throws SQLException {
        Properties options = new Properties();
        options.putAll(Map.of("user", USER, "password", password, "tlsRootCerts", certificate.toString()));
        return DriverManager.getConnection(
                "jdbc:arrow-flight-sql://" + ServerProcess.addressOf(address.flightPort()), options);
    }

    TTransport metastore() throws IOException, TTransportException {
        TTransport sasl = new TSaslClientTransport(
                "PLAIN",
                null,
                null,
                null,
                Map.of(),
                callbacks -> {
                    for (Callback callback : callbacks) {
                        if (callback instanceof NameCallback name) {
                            name.setName(USER);
                        } else if (callback instanceof PasswordCallback asked) {
                            asked.setPassword(password.toCharArray());
                        }
                    }
                },
                new TSocket(tls.getSocketFactory().createSocket(ServerProcess.HOST, address.kafkaPort() + 2)));
        sasl.open();
        return sasl;
    }

    Jedis redis() {
        return new Jedis(
                () -> {
                    try {
                        return tls.getSocketFactory().createSocket(ServerProcess.HOST, address.kafkaPort() + 1);
                    } catch (IOException failure) {
                        throw new UncheckedIOException(failure);
                    }
                },
                DefaultJedisClientConfig.builder().user(USER).password(password).build());
    }

    Map<String, Object> kafka(Map<String, Object> own) {
        Map<String, Object> configs = new HashMap<>(own);
        configs.put("bootstrap.servers", ServerProcess.addressOf(address.kafkaPort()));
        configs.put("enable.metrics.push", false);
        configs.put("security.protocol", "SASL_SSL");
        configs.put("ssl.truststore.type", "PEM");
        configs.put("ssl.truststore.location", certificate.toString());
        configs.put("sasl.mechanism", "PLAIN");
        configs.put(
                "sasl.jaas.config",
                "org.apache.kafka.common.security.plain.PlainLoginModule required username=\"%s\" password=\"%s\";"
                        .formatted(USER, password));
        return configs;
    }

    void ask(String path, UnaryOperator<HttpRequest.Builder> request) throws IOException, InterruptedException {
        String login = Base64.getEncoder().encodeToString((USER + ":" + password).getBytes(UTF_8));
        HttpResponse<String> answer = http.send(
                request.apply(HttpRequest.newBuilder(URI.create(url + path)).header("Authorization", "Basic " + login))
                        .build(),
                HttpResponse.BodyHandlers.ofString());
        if (answer.statusCode() != HttpURLConnection.HTTP_OK) {
            throw new IOException(path + " was refused: " + answer.body());
        }
    }

    @Override
    public void close() {
        servers.close();
    }
}
