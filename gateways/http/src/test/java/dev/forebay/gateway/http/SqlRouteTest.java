package dev.forebay.gateway.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.core.JsonProcessingException;
import java.io.IOException;
import java.io.InputStream;
import java.net.Socket;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse.BodyHandlers;
import org.junit.jupiter.api.Test;

class SqlRouteTest extends Serving {
    @Test
    void aResultHasItsColumnsAndRows() {
        assertThat(ok(post(
                        "/v1/sql",
                        "SELECT 1.50 AS \"ü\", [1] AS l",
                        "Content-Type",
                        "application/x-www-form-urlencoded")))
                .isEqualTo("""
                        {"columns":[{"name":"ü","type":"DECIMAL(3,2)"},{"name":"l","type":"INTEGER[]"}],"rows":[[1.50,[1]]]}
                        """);
        assertThat(ok(post("/v1/sql", "\ufeffCREATE TABLE made (n INT)"))).isEqualTo("{\"columns\":[],\"rows\":[]}\n");
    }

    @Test
    void aLongResultArrivesWhole() throws IOException {
        assertThat(JSON.readTree(sql("FROM range(500000)"))).hasSize(500_000);
    }

    @Test
    void anEarlyFailureHasItsStatus() throws IOException {
        assertRefused(post("/v1/sql", "FROM nowhere"), 404, "NOT_FOUND", "nowhere");
        assertRefused(post("/v1/sql", failingAt(50_000)), 400, "QUERY_FAILED", "went wrong");
        assertRefused(
                send(request("/v1/sql").POST(BodyPublishers.ofByteArray(new byte[] {-1}))),
                400,
                "INVALID_ARGUMENT",
                "not UTF-8");
        assertRefused(post("/v1/sql", " ".repeat(SqlRoute.MAX_STATEMENT_BYTES + 1)), 413, "LIMIT_EXCEEDED", "4 MiB");
    }

    @Test
    void aLateFailureNeverPassesForAnAnswer() throws IOException {
        String query = failingAt(3_000_000);
        assertThatThrownBy(() -> post("/v1/sql", query)).hasCauseInstanceOf(IOException.class);
        // HTTP/1.0 has no way to mark a body as cut short, so the JSON itself must show it.
        try (Socket socket = open("POST /v1/sql HTTP/1.0", "Content-Length: " + query.length())) {
            socket.getOutputStream().write(query.getBytes(UTF_8));
            String body = new String(socket.getInputStream().readAllBytes(), UTF_8).split("\r\n\r\n", 2)[1];
            assertThat(body.substring(body.length() - 500)).contains("{\"error\":", "went wrong");
            assertThatThrownBy(() -> JSON.readTree(body)).isInstanceOf(JsonProcessingException.class);
        }
    }

    @Test
    void aClientThatGoesAwayCancelsItsQuery() throws IOException {
        String endless = "SELECT sum(hash(range)) FROM range(10000000000000)";
        try (Socket socket = open("POST /v1/sql HTTP/1.1", "Host: localhost", "Content-Length: " + endless.length())) {
            socket.getOutputStream().write(endless.getBytes(UTF_8));
            awaitMetric("forebay_http_requests 1");
        }
        awaitMetric("forebay_http_requests 0");
    }

    @Test
    void aClientThatStopsReadingAndLeavesEndsItsQuery() throws Exception {
        HttpRequest request = request("/v1/sql")
                .POST(BodyPublishers.ofString("FROM range(10000000000000)"))
                .build();
        try (InputStream rows =
                client.send(request, BodyHandlers.ofInputStream()).body()) {
            assertThat(new String(rows.readNBytes(10), UTF_8)).isEqualTo("{\"columns\"");
        }
        awaitMetric("forebay_http_requests 0");
    }

    private static String failingAt(int row) {
        return "SELECT CASE WHEN range < %d THEN range ELSE error('went wrong') END FROM range(9000000)".formatted(row);
    }
}
