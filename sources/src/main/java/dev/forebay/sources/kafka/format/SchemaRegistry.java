package dev.forebay.sources.kafka.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.MissingNode;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.value.Values;
import dev.forebay.sources.run.SourceOptions;
import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.URLEncoder;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.avro.Schema;

/** Fetches writers' schemas by Confluent's REST interface, and remembers them. It belongs to one thread. */
public final class SchemaRegistry {
    public static final String URL = "registry.url";
    public static final String USER = "registry.user";
    public static final String PASSWORD = "registry.password";

    private static final ObjectMapper JSON = new ObjectMapper();
    private static final int TIMEOUT_MILLIS = 10_000;
    private static final int MAX_ANSWER_BYTES = 2 << 20;
    private static final int MAX_REMEMBERED_CHARACTERS = 2 << 20;
    private static final int MAX_REFERENCES = 100;
    private static final int MAX_REFUSALS = 1000;
    private static final int NO_SUCH_SCHEMA = 40403;
    private static final Duration REFUSALS_LAST = Duration.ofSeconds(5);

    private final String url;
    private final Optional<String> authorization;
    private final Map<Integer, AvroSchema> schemas = new HashMap<>();

    /** So that a flood of records with one bad id is not a flood of requests. */
    private final Map<Integer, Refusal> refusals = new HashMap<>();

    private long rememberedCharacters;

    private record Refusal(ForebayException reason, long nanos) {}

    public SchemaRegistry(SourceOptions options) {
        url = options.required(URL, "https://registry:8081").strip().replaceFirst("/+$", "");
        if (!isPlainUrl(url)) {
            throw options.invalid("option '%s' must be like https://registry:8081; a login goes in '%s' and '%s'"
                    .formatted(URL, USER, PASSWORD));
        }
        authorization = options.find(USER)
                .map(user -> "Basic "
                        + Values.toText((user + ":" + options.find(PASSWORD).orElse("")).getBytes(UTF_8)));
    }

    /** Refuses an address or a login that does not work. */
    public void check() {
        if (!get("/schemas/types").isArray()) {
            throw unavailable("it does not answer as a schema registry does");
        }
    }

    AvroSchema schema(int id) {
        AvroSchema known = schemas.get(id);
        if (known != null) {
            return known;
        }
        Refusal refusal = refusals.get(id);
        if (refusal != null && System.nanoTime() - refusal.nanos() < REFUSALS_LAST.toNanos()) {
            throw refusal.reason();
        }
        if (rememberedCharacters > MAX_REMEMBERED_CHARACTERS || refusals.size() > MAX_REFUSALS) {
            schemas.clear();
            refusals.clear();
            rememberedCharacters = 0;
        }
        try {
            Schema.Parser parser = new Schema.Parser().setValidate(false).setValidateDefaults(false);
            AvroSchema fetched = new AvroSchema(parse(id, get("/schemas/ids/" + id), parser, new HashSet<>()));
            schemas.put(id, fetched);
            return fetched;
        } catch (ForebayException failure) {
            if (!failure.isRetriable()) {
                refusals.put(id, new Refusal(failure, System.nanoTime()));
            }
            throw failure;
        }
    }

    private Schema parse(int id, JsonNode answer, Schema.Parser parser, Set<String> referred) {
        if (answer.path("error_code").asInt() == NO_SUCH_SCHEMA) {
            throw Cells.bad("the registry has no schema " + id);
        } else if (!answer.path("schema").isTextual()) {
            throw unavailable("its answer for schema %d holds no schema".formatted(id));
        }
        String type = answer.path("schemaType").asText("AVRO");
        if (!type.equals("AVRO")) {
            throw Cells.bad(
                    "its schema %d is of the type %s, and only Avro is read".formatted(id, Values.describe(type)));
        }
        for (JsonNode reference : answer.path("references")) {
            String path = "/subjects/%s/versions/%d"
                    .formatted(
                            URLEncoder.encode(reference.path("subject").asText(), UTF_8)
                                    .replace("+", "%20"),
                            reference.path("version").asInt());
            if (referred.size() >= MAX_REFERENCES) {
                throw Cells.bad("its schema %d refers to more than %d others".formatted(id, MAX_REFERENCES));
            } else if (referred.add(path)) {
                parse(id, get(path), parser, referred);
            }
        }
        String text = answer.path("schema").asText();
        rememberedCharacters += text.length();
        try {
            return parser.parse(text);
        } catch (RuntimeException malformed) {
            throw Cells.bad("its schema %d is not valid Avro: %s".formatted(id, malformed.getMessage()));
        }
    }

    /** Only the registry's own word that a schema is missing counts against a record. All else is tried again. */
    private JsonNode get(String path) {
        try {
            HttpURLConnection request =
                    (HttpURLConnection) URI.create(url + path).toURL().openConnection();
            try {
                request.setConnectTimeout(TIMEOUT_MILLIS);
                request.setReadTimeout(TIMEOUT_MILLIS);
                // A redirect would take the login to another host.
                request.setInstanceFollowRedirects(false);
                request.setRequestProperty("Accept", "application/vnd.schemaregistry.v1+json, application/json");
                authorization.ifPresent(login -> request.setRequestProperty("Authorization", login));
                return answerOf(request, path);
            } finally {
                request.disconnect();
            }
        } catch (IOException failure) {
            throw unavailable(failure.toString());
        }
    }

    private JsonNode answerOf(HttpURLConnection request, String path) throws IOException {
        int status = request.getResponseCode();
        if (status == HttpURLConnection.HTTP_UNAUTHORIZED || status == HttpURLConnection.HTTP_FORBIDDEN) {
            throw unavailable("it refuses the login; check '%s' and '%s'".formatted(USER, PASSWORD));
        }
        JsonNode answer;
        try (InputStream body =
                status == HttpURLConnection.HTTP_OK ? request.getInputStream() : request.getErrorStream()) {
            answer = body == null ? MissingNode.getInstance() : JSON.readTree(body.readNBytes(MAX_ANSWER_BYTES));
        } catch (JsonProcessingException notJson) {
            answer = MissingNode.getInstance();
        }
        if (status != HttpURLConnection.HTTP_OK && answer.path("error_code").asInt() != NO_SUCH_SCHEMA) {
            throw unavailable("it answers %s with the status %d".formatted(path, status));
        }
        return answer;
    }

    private ForebayException unavailable(String reason) {
        return new ForebayException(
                ErrorCode.UNAVAILABLE, "The schema registry at %s cannot be used: %s".formatted(url, reason));
    }

    private static boolean isPlainUrl(String text) {
        try {
            return new URI(text).getRawAuthority() != null && text.matches("https?://[^@?#,]+");
        } catch (URISyntaxException malformed) {
            return false;
        }
    }
}
