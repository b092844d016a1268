package dev.forebay.gateway.http;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import org.junit.jupiter.api.Test;

class LookUpRouteTest extends Serving {
    @Test
    void manyKeysAreAnsweredInTheirOrder() throws IOException {
        sql("CREATE TABLE many (k INT PRIMARY KEY) WITH ('key-index' = 'always')");
        ok(post("/v1/tables/many/rows", "{\"k\":1}\n{\"k\":2}"));
        String answer = "{\"rows\":[null,{\"k\":2},{\"k\":1},null]}\n";
        assertThat(ok(get("/v1/tables/many/lookup?key=9&key=2&key=1&key=8"))).isEqualTo(answer);
        assertThat(ok(post("/v1/tables/many/lookup", "[9, \"2\", [1], 8]"))).isEqualTo(answer);
        assertThat(ok(post("/v1/tables/many/lookup", "[]"))).isEqualTo("{\"rows\":[]}\n");

        assertRefused(post("/v1/tables/many/lookup", "{}"), 400, "INVALID_ARGUMENT", "a JSON array of keys");
        assertRefused(post("/v1/tables/many/lookup", "[1,"), 400, "INVALID_ARGUMENT", "not valid JSON");
        assertRefused(post("/v1/tables/many/lookup", "[[1,2]]"), 400, "INVALID_ARGUMENT", "is not a key");
        assertRefused(post("/v1/tables/many/lookup", "[null]"), 400, "INVALID_ARGUMENT", "none of them null");
        assertRefused(get("/v1/tables/many/lookup?key=1&limit=1"), 400, "INVALID_ARGUMENT", "Give either keys");
        assertRefused(get("/v1/tables/many/lookup?prefix=1"), 400, "INVALID_ARGUMENT", "of type VARCHAR");
    }

    @Test
    void aPrefixIsReadInPages() throws IOException {
        sql("CREATE TABLE pairs (a INT, b VARCHAR, PRIMARY KEY (a, b)) WITH ('key-index' = 'always')");
        ok(post("/v1/tables/pairs/rows", "a,b\n1,xb\n1,xa\n1,y\n1,xc\n2,xa", "Content-Type", "text/csv"));
        String path = "/v1/tables/pairs/lookup?limit=2&starts-with=x&prefix=" + encode("[1]");
        JsonNode first = JSON.readTree(ok(get(path)));
        assertThat(first.findValuesAsText("b")).containsExactly("xa", "xb");
        assertThat(ok(get(path + "&after=" + encode(first.get("next").asText()))))
                .isEqualTo("{\"rows\":[{\"a\":1,\"b\":\"xc\"}],\"next\":null}\n");
    }

    @Test
    void aWriteThatNamesItsStreamHoldsNoOtherColumns() throws IOException {
        sql(
                "CREATE TABLE wide (k INT PRIMARY KEY, a INT, b INT) WITH ('stream.x.columns' = 'a', 'stream.y.columns' = 'b')");
        ok(post("/v1/tables/wide/rows?stream=x", "{\"k\":1,\"a\":1}"));
        ok(post("/v1/tables/wide/rows?stream=Y", "{\"k\":1,\"b\":2}"));
        assertRefused(
                post("/v1/tables/wide/rows?stream=x", "{\"k\":1,\"a\":5}\n{\"k\":1,\"b\":null}"),
                400,
                "INVALID_ROW",
                "row 2: it holds column 'b', which is not one of stream 'x'");
        assertRefused(post("/v1/tables/wide/rows?stream=z", "{\"k\":1}"), 400, "INVALID_ARGUMENT", "no stream 'z'");
        assertThat(ok(get("/v1/tables/wide/rows/1"))).isEqualTo("{\"k\":1,\"a\":1,\"b\":2}\n");
    }
}
