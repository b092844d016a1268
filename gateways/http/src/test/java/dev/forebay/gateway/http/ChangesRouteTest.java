package dev.forebay.gateway.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.Socket;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse.BodyHandlers;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class ChangesRouteTest extends Serving {
    @Test
    void changesResumeFromAPositionAndLoadIntoAnotherTable() throws IOException {
        for (String table : List.of("source", "copy")) {
            sql("CREATE TABLE " + table + " (id INT PRIMARY KEY, v VARCHAR NOT NULL) WITH ('shards' = '1')");
        }
        ok(post("/v1/tables/source/rows", "id,v\n1,a\n2,b"));
        String first = ok(get("/v1/tables/source/changes?positions=true"));
        List<String> lines = first.lines().toList();
        String position =
                JSON.readTree(lines.get(lines.size() - 1)).get("_position").asText();
        ok(post("/v1/tables/source/rows", "{\"_op\":\"delete\",\"id\":1}"));
        assertThat(ok(get("/v1/tables/source/changes?columns=id,_OP&columns=_offset&from=" + position)))
                .isEqualTo("{\"id\":1,\"_op\":\"delete\",\"_offset\":2}\n");
        assertThat(ok(get("/v1/tables/source/changes?from=snapshot&columns=v"))).isEqualTo("{\"v\":\"b\"}\n");
        assertThat(ok(get("/v1/tables/source/changes?from=latest"))).isEmpty();
        assertThat(ok(post("/v1/tables/copy/rows", first + ok(get("/v1/tables/source/changes?from=" + position)))))
                .isEqualTo("{\"rows\":3}\n");
        assertThat(sql("FROM copy")).isEqualTo("[[2,\"b\"]]");
    }

    @Test
    void badParametersAreNamed() throws IOException {
        sql("CREATE TABLE named (n INT)");
        String path = "/v1/tables/named/changes";
        assertRefused(get(path + "?from=soon"), 400, "INVALID_ARGUMENT", "'soon'");
        assertRefused(get(path + "?from=2026-01-02T03:04:05+02:00"), 400, "INVALID_ARGUMENT", "%2B");
        assertRefused(get(path + "?follow=maybe"), 400, "INVALID_ARGUMENT", "'maybe'");
        assertRefused(get(path + "?columns=m&follow"), 400, "INVALID_ARGUMENT", "no column 'm'");
        assertRefused(get(path + "?form=latest"), 400, "INVALID_ARGUMENT", "from, follow, columns, positions");
    }

    @Test
    void aFollowerGetsEachChangeAndLearnsOfADrop() throws Exception {
        sql("CREATE TABLE followed (n INT)");
        HttpRequest follow = request("/v1/tables/followed/changes?from=latest&follow=true&columns=n")
                .build();
        try (BufferedReader lines = new BufferedReader(new InputStreamReader(
                client.send(follow, BodyHandlers.ofInputStream()).body(), UTF_8))) {
            for (String row : List.of("{\"n\":1}", "{\"n\":2}")) {
                ok(post("/v1/tables/followed/rows", row));
                assertThat(lines.readLine()).isEqualTo(row);
            }
            sql("DROP TABLE followed");
            assertThatThrownBy(() -> lines.lines().toList()).hasCauseInstanceOf(IOException.class);
        }
    }

    @Test
    void followersAreLimitedAndFreedWhenTheyLeave() throws IOException {
        sql("CREATE TABLE crowded (n INT)");
        int share = Admission.MAX_FOLLOWERS / 4 * 3;
        List<Socket> followers = new ArrayList<>();
        try {
            while (followers.size() < share) {
                followers.add(open("GET /v1/tables/crowded/changes?follow HTTP/1.1", "Host: localhost"));
            }
            awaitMetric("forebay_http_followers " + share);
            assertRefused(
                    get("/v1/tables/crowded/changes?follow"), 429, "OVERLOADED", "128 followers at once, and client");
            followers.add(
                    open("GET /v1/tables/crowded/changes?follow HTTP/1.1", "Host: localhost", "Forebay-Client: other"));
            awaitMetric("forebay_http_followers " + (share + 1));
            ok(post("/v1/tables/crowded/rows", "{\"n\":1}"));
        } finally {
            for (Socket follower : followers) {
                follower.close();
            }
        }
        awaitMetric("forebay_http_followers 0");
    }

    @Test
    void stoppingTheGatewayTellsItsFollowers() throws IOException {
        sql("CREATE TABLE stopped (n INT)");
        HttpGateway second = HttpGateway.start("127.0.0.1", 0);
        second.serve(node);
        try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), second.port())) {
            try (second) {
                socket.getOutputStream()
                        .write("GET /v1/tables/stopped/changes?follow HTTP/1.0\r\n\r\n".getBytes(UTF_8));
                assertThat(new String(socket.getInputStream().readNBytes(12), UTF_8))
                        .endsWith("200");
            }
            assertThat(new String(socket.getInputStream().readAllBytes(), UTF_8))
                    .contains("UNAVAILABLE", "is stopping");
        }
    }
}
