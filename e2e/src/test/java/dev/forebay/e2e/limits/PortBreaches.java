package dev.forebay.e2e.limits;

import static dev.forebay.e2e.limits.Breach.list;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.forebay.e2e.harness.ServerProcess;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Past the limits of the ports, byte by byte. */
final class PortBreaches {
    private static final int HTTP = 0;
    private static final int FLIGHT = 1;
    private static final int KAFKA = 2;
    private static final int REDIS = 3;
    private static final int METASTORE = 4;
    private static final String HTTP_2_PREFACE = "PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n\0\0\0\4\0\0\0\0\0";

    private final ServerProcess server;
    private final long heapBytes;
    private final Map<String, Breach> all;

    PortBreaches(ServerProcess server, long heapBytes, Map<String, Breach> all) {
        this.server = server;
        this.heapBytes = heapBytes;
        this.all = all;
    }

    void add() {
        ofHttp();
        ofRedis();
        connections("HTTP connections", HTTP, "", "Refusing HTTP clients");
        connections("Flight connections", FLIGHT, HTTP_2_PREFACE, "Refusing Flight clients");
        connections("Kafka connections", KAFKA, "", "Refusing Kafka clients");
        all.put(
                "Metastore connections",
                new Breach("%d are open", n -> crowd(METASTORE, "", n + 1, "Refused a metastore connection")));
        all.put(
                "A Kafka request",
                new Breach(
                        "%d",
                        n -> {
                            exchange(
                                    KAFKA,
                                    new String(
                                            ByteBuffer.allocate(4)
                                                    .putInt((int) n + 1)
                                                    .array(),
                                            ISO_8859_1));
                            return logged("Closing the Kafka connection");
                        }));
    }

    private void ofHttp() {
        all.put(
                "The request line and headers",
                new Breach("HTTP/1.1 431", n -> http("GET /v1/status", "X: " + "x".repeat((int) n), "")));
        all.put(
                "A statement's body, or that of a look-up",
                new Breach("at most %m MiB", n -> http("POST /v1/sql", "", " ".repeat((int) n + 1))));
        all.put(
                "A write's body",
                new Breach("at most %m MiB", n -> exchange(HTTP, upload("/v1/tables/t/rows", n + 1))));
        all.put(
                "Characters in an `Idempotency-Key`",
                new Breach(
                        "%d",
                        n -> http(
                                "POST /v1/tables/t/rows", "Idempotency-Key: " + "x".repeat((int) n + 1), "{\"k\":1}")));
        all.put(
                "Rejected rows of one request",
                new Breach(
                        "%d",
                        n -> http("POST /v1/tables/t/rows?rejects=true", "", "{\"k\":\"x\"}\n".repeat((int) n + 1))));
        all.put(
                "Rows in one page of a prefix",
                new Breach("1 to %d rows", n -> http("GET /v1/tables/named/lookup?prefix=a&limit=" + (n + 1), "", "")));
        all.put(
                "The rows that one look-up reads from the index",
                new Breach(
                        "%m MiB at most",
                        n -> {
                            server.http()
                                    .sql(
                                            "CREATE TABLE heavy (k INT PRIMARY KEY, v VARCHAR) WITH ('key-index' = 'always')");
                            for (int key = 0; key <= n >> 20; key += 5) {
                                server.http()
                                        .sql("INSERT INTO heavy SELECT range, repeat('x', 1 << 20) FROM range(%d, %d)"
                                                .formatted(key, key + 5));
                            }
                            // Until the index is built the lake answers, or lacks the memory to.
                            return await().atMost(Duration.ofMinutes(1))
                                    .until(
                                            () -> http(
                                                    "POST /v1/tables/heavy/lookup",
                                                    "",
                                                    "[" + list((int) (n >> 20) + 1, "#") + "]"),
                                            answer -> !answer.startsWith("HTTP/1.1 200")
                                                    && !answer.startsWith("HTTP/1.1 429"));
                        }));
        all.put(
                "HTTP writes and reads at once",
                new Breach("at most %d requests at once", n -> atOnce(upload("/v1/tables/t/rows", 9), n)));
        all.put(
                "HTTP statements at once",
                new Breach("at most %d statements at once", n -> atOnce(upload("/v1/sql", 9), n)));
        all.put(
                "HTTP followers",
                new Breach(
                        "at most %d followers at once",
                        n -> atOnce(
                                "GET /v1/tables/t/changes?follow&from=latest HTTP/1.1\r\nHost: 127.0.0.1\r\nConnection: close\r\n\r\n",
                                n)));
    }

    private void ofRedis() {
        all.put("Redis connections", new Breach("max number of clients reached", each -> {
            try (Crowd crowd = new Crowd()) {
                crowd.grow(REDIS, "", heapBytes / each);
                return exchange(REDIS, "");
            }
        }));
        all.put(
                "A Redis command",
                new Breach("a command can have %m MiB", n -> exchange(REDIS, "*2\r\n$3\r\nGET\r\n$" + n + "\r\n")));
        all.put(
                "An inline Redis command",
                new Breach("an inline command can have 64 KiB", n -> exchange(REDIS, "x".repeat((int) n + 1))));
        all.put(
                "Arguments of a Redis command",
                new Breach("%d arguments", n -> exchange(REDIS, "*" + (n + 2) + "\r\n")));
        all.put(
                "Characters in a pattern of keys",
                new Breach("%d characters", n -> exchange(REDIS, "KEYS t:" + "?".repeat((int) n + 1) + "\r\n")));
        all.put(
                "Rows that `KEYS` looks at",
                new Breach(
                        "looks at %d rows",
                        n -> {
                            server.http().sql("INSERT INTO named SELECT 'k' || range FROM range(%d)".formatted(n + 1));
                            return exchange(REDIS, "KEYS named:*x\r\n");
                        }));
    }

    /** The page's figure is the heap for each. */
    private void connections(String limit, int port, String greeting, String logLine) {
        all.put(limit, new Breach("the limit is", each -> {
            String line = crowd(port, greeting, heapBytes / each + 1, logLine);
            // The JVM keeps a little of the heap to itself.
            assertThat(Long.parseLong(line.replaceAll(".*the limit is (\\d+).*", "$1")))
                    .isBetween(heapBytes / each * 9 / 10, heapBytes / each);
            return line;
        }));
    }

    private String crowd(int port, String greeting, long count, String logLine) throws IOException {
        try (Crowd crowd = new Crowd()) {
            crowd.grow(port, greeting, count);
            return logged(logLine);
        }
    }

    /** Leaves requests in flight until one is refused. */
    private String atOnce(String request, long limit) throws IOException {
        try (Crowd crowd = new Crowd()) {
            for (long open = 0; open <= limit; open++) {
                InputStream answer = crowd.grow(HTTP, request, 1).getInputStream();
                if (new String(answer.readNBytes("HTTP/1.1 429".length()), UTF_8).endsWith("429")) {
                    return new String(answer.readAllBytes(), UTF_8);
                }
            }
            return "none was refused";
        }
    }

    private String logged(String words) {
        return await().atMost(Duration.ofMinutes(1))
                .until(
                        () -> server.log()
                                .lines()
                                .filter(line -> line.contains(words))
                                .findFirst(),
                        Optional::isPresent)
                .orElseThrow();
    }

    private static String upload(String path, long length) {
        return "POST %s HTTP/1.1\r\nHost: 127.0.0.1\r\nConnection: close\r\nExpect: 100-continue\r\nContent-Length: %d\r\n\r\n"
                .formatted(path, length);
    }

    private String http(String line, String header, String body) throws IOException {
        return exchange(
                HTTP,
                "%s HTTP/1.1\r\nHost: 127.0.0.1\r\nConnection: close\r\n%sContent-Length: %d\r\n\r\n%s"
                        .formatted(line, header.isEmpty() ? "" : header + "\r\n", body.length(), body));
    }

    private String exchange(int port, String request) throws IOException {
        try (Crowd one = new Crowd()) {
            Socket socket = one.grow(port, request, 1);
            if (port == REDIS) {
                socket.shutdownOutput();
            }
            return new String(socket.getInputStream().readNBytes(4096), UTF_8);
        }
    }

    /** Open connections. */
    private final class Crowd implements Closeable {
        private final List<Socket> sockets = new ArrayList<>();

        /** Gives the last. */
        Socket grow(int port, String greeting, long count) throws IOException {
            for (long opened = 0; opened < count; opened++) {
                Socket socket = new Socket(InetAddress.getLoopbackAddress(), server.port() + port);
                sockets.add(socket);
                socket.setSoTimeout(60_000);
                socket.getOutputStream().write(greeting.getBytes(ISO_8859_1));
            }
            return sockets.get(sockets.size() - 1);
        }

        @Override
        public void close() throws IOException {
            for (Socket socket : sockets) {
                socket.close();
            }
        }
    }
}
