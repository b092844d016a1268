package dev.forebay.gateway.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.forebay.node.Node;
import dev.forebay.node.NodeSettings;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;

/** A real node behind a gateway, one for each test class, and the calls that the tests make to it. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class Serving {
    static final ObjectMapper JSON = new ObjectMapper();

    final HttpClient client =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    Node node;
    HttpGateway gateway;

    @BeforeAll
    void start(@TempDir Path data) {
        node = Node.open(NodeSettings.in(data));
        gateway = HttpGateway.start("127.0.0.1", 0);
        gateway.serve(node);
    }

    @AfterEach
    void nothingIsLeftBehind() {
        awaitMetric("forebay_http_requests 0");
        awaitMetric("forebay_http_followers 0");
    }

    /** The node fails to close if Arrow memory leaked. */
    @AfterAll
    void stop() {
        gateway.close();
        node.close();
    }

    void awaitMetric(String line) {
        await().pollDelay(Duration.ZERO)
                .untilAsserted(() -> assertThat(get("/metrics").body().lines()).contains(line));
    }

    HttpRequest.Builder request(String path, String... headers) {
        HttpRequest.Builder request = HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + gateway.port() + path));
        return headers.length == 0 ? request : request.headers(headers);
    }

    HttpResponse<String> send(HttpRequest.Builder request) {
        return client.sendAsync(request.build(), BodyHandlers.ofString()).join();
    }

    HttpResponse<String> get(String path, String... headers) {
        return send(request(path, headers));
    }

    HttpResponse<String> post(String path, String body, String... headers) {
        return send(request(path, headers).POST(BodyPublishers.ofString(body)));
    }

    /** The rows of a statement that succeeds, as JSON. */
    String sql(String statement) throws IOException {
        return JSON.readTree(ok(post("/v1/sql", statement))).get("rows").toString();
    }

    /** Sends the head of a request as it is written, for what a well-behaved client will not send. */
    Socket open(String... lines) throws IOException {
        Socket socket = new Socket(InetAddress.getLoopbackAddress(), gateway.port());
        socket.getOutputStream().write((String.join("\r\n", lines) + "\r\n\r\n").getBytes(UTF_8));
        return socket;
    }

    String rawGet(String path, String host) throws IOException {
        try (Socket socket = open("GET " + path + " HTTP/1.1", "Host: " + host, "Connection: close")) {
            return new String(socket.getInputStream().readAllBytes(), UTF_8);
        }
    }

    static String encode(String text) {
        return URLEncoder.encode(text, UTF_8).replace("+", "%20");
    }

    static String ok(HttpResponse<String> answer) {
        assertThat(answer.statusCode()).as(answer.body()).isEqualTo(200);
        return answer.body();
    }

    static void assertRefused(HttpResponse<String> answer, int status, String code, String words) throws IOException {
        assertThat(answer.statusCode()).as(answer.body()).isEqualTo(status);
        JsonNode error = JSON.readTree(answer.body()).get("error");
        assertThat(error.get("code").asText()).isEqualTo(code);
        assertThat(error.get("message").asText()).contains(words);
    }
}
