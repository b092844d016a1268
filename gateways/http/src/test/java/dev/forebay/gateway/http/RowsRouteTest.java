package dev.forebay.gateway.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.table.TableName;
import java.io.IOException;
import java.net.Socket;
import java.net.http.HttpRequest.BodyPublishers;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RowsRouteTest extends Serving {
    @Test
    void everyFormatIsStored(@TempDir Path folder) throws Exception {
        sql("CREATE TABLE formats (n INT)");
        String path = "/v1/tables/formats/rows";
        assertThat(ok(post(path, "{\"n\":1}\n{\"n\":2}", "Content-Type", "application/x-ndjson")))
                .isEqualTo("{\"rows\":2}\n");
        ok(post(path, "[{\"n\":3}]", "Content-Type", "Application/JSON; charset=utf-8"));
        ok(post(path, "n\n4", "Content-Type", "text/csv"));
        ok(post(path, "{\"n\":5}", "Content-Type", "application/x-www-form-urlencoded"));
        Path parquet = folder.resolve("rows.parquet");
        Path zipped = folder.resolve("rows.csv.gz");
        try (Connection duck = DriverManager.getConnection("jdbc:duckdb:");
                Statement statement = duck.createStatement()) {
            statement.execute("COPY (SELECT 6 n) TO '" + parquet + "'; COPY (SELECT 7 n) TO '" + zipped + "'");
        }
        ok(send(request(path, "Content-Type", "application/vnd.apache.parquet").POST(BodyPublishers.ofFile(parquet))));
        ok(send(request(path, "Content-Type", "text/csv", "Content-Encoding", "gzip")
                .POST(BodyPublishers.ofFile(zipped))));
        assertThat(ok(post(path, "", "Content-Type", "application/vnd.apache.parquet")))
                .isEqualTo("{\"rows\":0}\n");
        assertThat(sql("SELECT list(n ORDER BY n) FROM formats")).isEqualTo("[[[1,2,3,4,5,6,7]]]");
        assertRefused(post(path, "<n/>", "Content-Type", "text/xml"), 415, "UNSUPPORTED", "text/xml");
        assertRefused(post(path, "{}", "Content-Encoding", "br"), 415, "UNSUPPORTED", "'br'");
    }

    @Test
    void parametersSettleWhatAFileLeavesOpen() throws IOException {
        sql("CREATE TABLE spelled (day DATE, price DECIMAL(8,3))");
        String path = "/v1/tables/spelled/rows";
        String csv = "Prices\nDay;Price\n03/04/2025;1,234\n";
        assertRefused(post(path, csv), 400, "INVALID_FILE", "the parameter date-order=dmy or date-order=mdy");
        assertRefused(post(path + "?date-order=dmy", csv), 400, "INVALID_FILE", "decimal=point or decimal=comma");
        assertRefused(post(path + "?decimal=dot", csv), 400, "INVALID_ARGUMENT", "'decimal' is comma or point");
        assertThat(post(path + "?date-order=dmy&decimal=comma", csv).headers().allValues("Forebay-Note"))
                .containsExactly("Took line 2 for the header");
        assertThat(sql("FROM spelled")).isEqualTo("[[\"2025-04-03\",1.234]]");
    }

    @Test
    void theCharsetOfACsvCounts() throws IOException {
        sql("CREATE TABLE charsets (s VARCHAR)");
        ok(send(request("/v1/tables/charsets/rows", "Content-Type", "text/csv; charset=ISO-8859-2")
                .POST(BodyPublishers.ofString("s\nŁódź", Charset.forName("ISO-8859-2")))));
        assertThat(sql("FROM charsets")).isEqualTo("[[\"Łódź\"]]");
    }

    @Test
    void rejectsAreListedOrTooMany() throws IOException {
        sql("CREATE TABLE picky (n INT PRIMARY KEY)");
        String path = "/v1/tables/picky/rows?rejects=true";
        assertThat(ok(post(path, "n\n1\nx\n2\n")))
                .startsWith("{\"rows\":2,\"rejects\":[{\"line\":3,\"column\":\"n\",\"reason\":\"'x' does not fit")
                .endsWith("\"text\":\"x\"}]}\n");
        assertRefused(post(path, "n\n3\n" + "x\n".repeat(1001)), 400, "INVALID_FILE", "can list 1000 rejected rows");
        assertThat(sql("SELECT sum(n) FROM picky")).isEqualTo("[[3]]");
    }

    @Test
    void aRepeatStoresNothingAndGetsTheFirstAnswer() throws IOException {
        sql("CREATE TABLE repeats (n INT)");
        String path = "/v1/tables/repeats/rows";
        String first = ok(post(path, "{\"n\":1}{\"n\":2}", "Idempotency-Key", "a"));
        assertThat(ok(post(path, "{\"n\":3}", "Idempotency-Key", "a"))).isEqualTo(first);
        ok(post(path, "{\"n\":4}", "Idempotency-Key", "A"));
        assertThat(sql("SELECT sum(n) FROM repeats")).isEqualTo("[[7]]");
        assertRefused(post(path, "{}", "Idempotency-Key", "k".repeat(256)), 400, "INVALID_ARGUMENT", "1 to 255");
    }

    @Test
    void theRefusalOfALargeUploadArrivesAndStoresNothing() throws IOException {
        sql("CREATE TABLE large (n INT)");
        String good = "{\"n\":1}\n".repeat(1_000_000);
        byte[] body = (good + "{\"n\":\"x\"}\n" + good.repeat(4)).getBytes(UTF_8);
        for (String table : List.of("large", "absent")) {
            try (Socket socket = open(
                    "POST /v1/tables/" + table + "/rows HTTP/1.1",
                    "Host: localhost",
                    "Connection: close",
                    "Content-Length: " + body.length)) {
                socket.getOutputStream().write(body);
                assertThat(new String(socket.getInputStream().readAllBytes(), UTF_8))
                        .startsWith("HTTP/1.1 40")
                        .contains(
                                table.equals("large")
                                        ? "row 1000001 (line 1000001), column 'n'"
                                        : "absent does not exist");
            }
        }
        assertThat(sql("SELECT count(*) FROM large")).isEqualTo("[[0]]");
    }

    @Test
    void aBodyPastTheLimitIsRefusedBeforeItIsSent() throws IOException {
        sql("CREATE TABLE huge (n INT)");
        try (Socket socket = open(
                "POST /v1/tables/huge/rows HTTP/1.1",
                "Host: localhost",
                "Expect: 100-continue",
                "Content-Length: " + (5L << 30))) {
            assertThat(new String(socket.getInputStream().readAllBytes(), UTF_8))
                    .startsWith("HTTP/1.1 413")
                    .contains("4096 MiB");
        }
    }

    @Test
    void anUploadThatIsCutOffStoresNothing() throws IOException {
        sql("CREATE TABLE cut (n INT)");
        try (Socket socket = open("POST /v1/tables/cut/rows HTTP/1.1", "Host: localhost", "Content-Length: 100")) {
            socket.getOutputStream().write("{\"n\":1}\n".getBytes(UTF_8));
            awaitMetric("forebay_http_requests 1");
        }
        awaitMetric("forebay_http_requests 0");
        assertThat(sql("SELECT count(*) FROM cut")).isEqualTo("[[0]]");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "plain", "", "a/b", "/", "100%", "%2F", ".", "..", "../..", "a;b=c", "a+b c", "?#", "\\", "é😀", "\n"
            })
    void anyTextIsAKey(String key) throws IOException {
        sql("CREATE TABLE IF NOT EXISTS \"a/b; 1.0%\" (k VARCHAR PRIMARY KEY)");
        String rows = "/v1/tables/" + encode("\"a/b; 1.0%\"") + "/rows";
        assertRefused(get(rows + "?key=" + encode(key)), 404, "NOT_FOUND", "has no row with the key");
        ok(post(rows, JSON.writeValueAsString(Map.of("k", key))));
        for (String path : List.of(rows + "/" + encode(key), rows + "?key=" + encode(key))) {
            assertThat(JSON.readTree(ok(get(path))).get("k").asText()).isEqualTo(key);
        }
    }

    @Test
    void aKeyWithANulGoesInTheParameter() throws IOException {
        sql("CREATE TABLE nuls (k VARCHAR PRIMARY KEY)");
        String row = "{\"k\":\"\\u0000\"}\n";
        ok(post("/v1/tables/nuls/rows", row));
        assertThat(ok(get("/v1/tables/nuls/rows?key=%00"))).isEqualTo(row);
        assertRefused(get("/v1/tables/nuls/rows/%00"), 400, "INVALID_ARGUMENT", "/rows?key=");
    }

    @Test
    void aKeyOfSeveralColumnsIsAnArrayAndADeleteRemovesIt() throws IOException {
        sql("CREATE TABLE pairs (a VARCHAR, d DATE, v INT, PRIMARY KEY (a, d))");
        String row = "{\"a\":\"x+y\",\"d\":\"2024-01-02\",\"v\":1}\n";
        ok(post("/v1/tables/pairs/rows", row));
        String path = "/v1/tables/default.PAIRS/rows/%5B%22x+y%22,%222024-01-02%22%5D";
        assertThat(ok(get(path))).isEqualTo(row);
        ok(post("/v1/tables/pairs/rows", "{\"_op\":\"delete\",\"a\":\"x+y\",\"d\":\"2024-01-02\"}"));
        assertRefused(get(path), 404, "NOT_FOUND", "no row");
        assertRefused(get("/v1/tables/pairs/rows/x"), 400, "INVALID_ARGUMENT", "JSON array");
    }

    @Test
    void newFieldsAddTheirColumnsInOneChangeUnlessTheRowsAreRefused(@TempDir Path folder) throws Exception {
        sql("CREATE TABLE growing (n INT NOT NULL, odd AS n % 2) WITH ('unknown-fields' = 'add')");
        String path = "/v1/tables/growing/rows";
        assertRefused(post(path, "{\"n\":1,\"typo\":1} {\"n\":\"x\"}"), 400, "INVALID_ROW", "row 2");
        assertRefused(post(path, "{\"typo\":1}"), 400, "INVALID_ROW", "NOT NULL");
        ok(post(
                path,
                "{\"n\":0,\"later\":null}\n".repeat(20_000)
                        + "{\"n\":1,\"price\":1,\"tags\":[]} {\"n\":2,\"PRICE\":2.5,\"tags\":{\"a\":1}}"));
        ok(post(path, "n,count,empty\n3,7,\n", "Content-Type", "text/csv"));
        Path parquet = folder.resolve("rows.parquet");
        try (Connection duck = DriverManager.getConnection("jdbc:duckdb:");
                Statement statement = duck.createStatement()) {
            statement.execute("COPY (SELECT 4 n, [1::SMALLINT] list) TO '" + parquet + "'");
        }
        ok(send(request(path).POST(BodyPublishers.ofFile(parquet))));
        assertRefused(post(path, "{\"n\":5,\"count\":1.5}"), 400, "INVALID_ROW", "BIGINT");
        String many =
                IntStream.range(0, 1995).mapToObj(n -> "\"f" + n + "\":1").collect(Collectors.joining(",", "{", "}"));
        assertRefused(post(path, many), 413, "LIMIT_EXCEEDED", "cannot gain 1995 columns");

        TableDefinition table = node.catalog().table(TableName.of("growing"));
        assertThat(table.schemaVersion()).isEqualTo(4);
        assertThat(table.columns())
                .extracting(column -> column.name() + " " + column.type())
                .containsExactly(
                        "n INTEGER", "odd INTEGER", "price DOUBLE", "tags JSON", "count BIGINT", "list SMALLINT[]");
        assertThat(sql("SELECT count(*), sum(odd), sum(price), max(tags ->> 'a'), max(count), max(list) FROM growing"))
                .isEqualTo("[[20004,2,3.5,\"1\",7,[1]]]");
    }
}
