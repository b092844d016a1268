package dev.forebay.faults.processes;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.service.NodeAddress;
import java.io.IOException;
import java.net.ConnectException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * A node's HTTP routes. Nothing is repeated. A request that may have reached the node and got no whole answer throws
 * {@code OUTCOME_UNKNOWN}, and a refusal throws its own code.
 */
public final class HttpApi {
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final HttpClient HTTP = HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .proxy(HttpClient.Builder.NO_PROXY)
            .build();

    private final String url;
    private final Duration patience;

    HttpApi(String url, Duration patience) {
        this.url = url;
        this.patience = patience;
    }

    /** The rows of a statement. */
    public JsonNode sql(String statement) {
        return parse(send(to("/v1/sql").POST(HttpRequest.BodyPublishers.ofString(statement))))
                .path("rows");
    }

    public void post(String table, String jsonLines, @Nullable String idempotencyKey) {
        HttpRequest.Builder request = to("/v1/tables/" + table + "/rows")
                .header("Content-Type", "application/x-ndjson")
                .POST(HttpRequest.BodyPublishers.ofString(jsonLines));
        send(idempotencyKey == null ? request : request.header("Idempotency-Key", idempotencyKey));
    }

    public Optional<JsonNode> row(String table, long key) {
        try {
            return Optional.of(parse(send(to("/v1/tables/" + table + "/rows/" + key))));
        } catch (ForebayException refusal) {
            if (refusal.code() == ErrorCode.NOT_FOUND) {
                return Optional.empty();
            }
            throw refusal;
        }
    }

    JsonNode clusterStatus() {
        return parse(send(to("/v1/cluster")));
    }

    /** Gives the answer, once the table has moved. */
    String move(String table, NodeAddress target) {
        return send(
                to("/v1/cluster/move?table=" + table + "&node=" + target).POST(HttpRequest.BodyPublishers.noBody()));
    }

    public boolean isReady() {
        try {
            return exchange(to("/v1/status")).statusCode() == 200;
        } catch (ForebayException noAnswer) {
            return false;
        }
    }

    /** The sum of a metric's series, or 0 if the node does not answer. */
    public double metric(String name) {
        try {
            return send(to("/metrics"))
                    .lines()
                    .filter(line -> line.startsWith(name))
                    .mapToDouble(line -> Double.parseDouble(line.substring(line.lastIndexOf(' ') + 1)))
                    .sum();
        } catch (ForebayException noAnswer) {
            return 0;
        }
    }

    private HttpRequest.Builder to(String path) {
        return HttpRequest.newBuilder(URI.create(url + path));
    }

    private String send(HttpRequest.Builder request) {
        HttpResponse<String> answer = exchange(request);
        if (answer.statusCode() == 200) {
            return answer.body();
        }
        JsonNode error = parse(answer.body()).path("error");
        throw new ForebayException(
                ErrorCode.valueOf(error.path("code").asText(ErrorCode.INTERNAL.name())),
                error.path("message").asText(answer.body()));
    }

    private HttpResponse<String> exchange(HttpRequest.Builder request) {
        CompletableFuture<HttpResponse<String>> answer =
                HTTP.sendAsync(request.build(), HttpResponse.BodyHandlers.ofString());
        try {
            return answer.get(patience.toMillis(), TimeUnit.MILLISECONDS);
        } catch (ExecutionException failure) {
            throw new ForebayException(
                    failure.getCause() instanceof ConnectException ? ErrorCode.UNAVAILABLE : ErrorCode.OUTCOME_UNKNOWN,
                    url + ": " + failure.getCause(),
                    failure);
        } catch (TimeoutException silence) {
            answer.cancel(true);
            throw new ForebayException(ErrorCode.OUTCOME_UNKNOWN, url + " did not answer in time", silence);
        } catch (InterruptedException interrupted) {
            throw ForebayException.interrupted(interrupted);
        }
    }

    private static JsonNode parse(String body) {
        try {
            return JSON.readTree(body);
        } catch (IOException malformed) {
            throw new ForebayException(ErrorCode.INTERNAL, "The answer is not JSON: " + body, malformed);
        }
    }
}
