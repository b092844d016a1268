package dev.forebay.gateway.http;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.forebay.model.batch.BatchStream;
import dev.forebay.model.service.Cancellation;
import dev.forebay.sql.duckdb.Runs;
import java.io.IOException;
import java.net.Socket;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** Quotas, and what one table or client can take from the others. */
class OverloadTest extends Serving {
    private static final String ROW = "{\"n\":1}\n";

    @Test
    void aClientPastItsQuotaIsToldHowLongToWait() throws IOException {
        sql("CREATE TABLE metered (n INT) WITH ('quota.client.rows' = '1')");
        String rows = "/v1/tables/metered/rows";

        HttpResponse<String> taken = post(rows, ROW.repeat(1000), "Forebay-Client", "eager");
        HttpResponse<String> refused = post(rows, ROW, "Forebay-Client", "eager");
        HttpResponse<String> modest = post(rows, ROW);

        assertThat(ok(taken)).contains("1000");
        assertThat(taken.headers().firstValueAsLong("Forebay-Throttle-Ms").orElseThrow())
                .isBetween(700_000L, 999_000L);
        assertRefused(refused, 429, "OVERLOADED", "Client 'eager' is past its quota on table metered");
        assertThat(refused.headers().firstValueAsLong("Retry-After").orElseThrow())
                .isBetween(700L, 999L);
        assertThat(ok(modest)).contains("1");
        assertThat(modest.headers().firstValue("Forebay-Throttle-Ms")).isEmpty();
        assertThat(sql("SELECT count(*) FROM metered")).isEqualTo("[[1001]]");
    }

    @Test
    void aFloodedTableLeavesPlacesForOtherTablesAndForQueries() throws IOException {
        sql("CREATE TABLE flooded (n INT)");
        sql("CREATE TABLE calm (n INT)");
        int share = Admission.MAX_REQUESTS / 4 * 3;
        List<Socket> stalled = new ArrayList<>();
        try {
            while (stalled.size() < share) {
                String length = "Content-Length: " + (stalled.size() % 2 == 0 ? 100 : 1 << 20);
                stalled.add(
                        open("POST /v1/tables/flooded/rows HTTP/1.1", "Host: localhost", length, "Forebay-Client: a"));
            }
            awaitMetric("forebay_http_requests " + share);

            assertRefused(post("/v1/tables/flooded/rows", ROW), 429, "OVERLOADED", "table flooded has its share");
            ok(post("/v1/tables/calm/rows", ROW));
            ok(post("/v1/tables/calm/rows", ROW.repeat(40_000)));
            assertThat(sql("SELECT protocol, count(*) FROM system.sessions WHERE client = 'a' GROUP BY ALL"))
                    .isEqualTo("[[\"http\"," + share + "]]");
        } finally {
            for (Socket socket : stalled) {
                socket.close();
            }
        }
        await().atMost(Duration.ofMinutes(1))
                .until(() -> sql("FROM system.sessions WHERE client = 'a'").equals("[]"));
    }

    @Test
    void aClientWhoseQueriesStallLeavesPlacesForOthers() throws IOException {
        List<BatchStream> stalled = new ArrayList<>();
        try {
            while (stalled.size() < Runs.MAX_AT_ONCE / 4 * 3) {
                stalled.add(node.statements().execute("SELECT 1", new Cancellation().onBehalfOf("client 'hoarder'")));
            }
            CompletableFuture<HttpResponse<String>> more =
                    CompletableFuture.supplyAsync(() -> post("/v1/sql", "SELECT 2", "Forebay-Client", "hoarder"));
            awaitMetric("forebay_http_requests 1");

            assertThat(sql("SELECT 3")).isEqualTo("[[3]]");
            assertThat(more).isNotDone();
            stalled.remove(0).close();
            assertThat(ok(more.join())).contains("[[2]]");
        } finally {
            stalled.forEach(BatchStream::close);
        }
    }

    @Test
    void aStalledReaderHoldsBackNoWriterFlushOrOtherReader() throws IOException {
        sql("CREATE TABLE wide (n INT, text VARCHAR)");
        String insert = "INSERT INTO wide SELECT range, repeat('x', 1000) FROM range(30000)";
        sql(insert);
        String read = "SELECT sum(rows_read) FROM system.sessions WHERE client = 'stalled'";
        try (Socket stalled =
                open("GET /v1/tables/wide/changes?follow HTTP/1.1", "Host: localhost", "Forebay-Client: stalled")) {
            assertThat(stalled.getInputStream().read()).isPositive();
            sql(insert);
            sql("CALL flush('wide')");
            node.checkpoint();

            assertThat(ok(get("/v1/tables/wide/changes?columns=n")).lines()).hasSize(60_000);
            assertThat(JSON.readTree(sql(read)).get(0).get(0).asLong()).isLessThan(30_000);
        }
    }
}
