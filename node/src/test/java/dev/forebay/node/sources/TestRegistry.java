package dev.forebay.node.sources;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.io.BinaryEncoder;
import org.apache.avro.io.DecoderFactory;
import org.apache.avro.io.EncoderFactory;

/** Answers the routes of Confluent's schema registry that a reader needs, on loopback, for the user {@code reader}. */
final class TestRegistry implements AutoCloseable {
    private final HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    private final Map<String, Object> answers = new ConcurrentHashMap<>(Map.of("/schemas/types", List.of("AVRO")));
    private final List<Schema> schemas = new ArrayList<>();
    private volatile boolean isDown;

    TestRegistry() throws IOException {
        server.createContext("/", this::answer);
        server.start();
    }

    private String address() {
        return "127.0.0.1:" + server.getAddress().getPort();
    }

    String options(String password) {
        return "'format' = 'avro', 'registry.url' = 'http://%s/', 'registry.user' = 'reader', 'registry.password' = '%s'"
                .formatted(address(), password);
    }

    void setDown(boolean down) {
        isDown = down;
    }

    /** Gives its id. A single quote stands for a double one. */
    int register(String schema, String... referred) {
        Schema.Parser parser = new Schema.Parser();
        List<Object> references = new ArrayList<>();
        for (String other : referred) {
            String name = parser.parse(other.replace('\'', '"')).getFullName();
            answers.put("/subjects/" + name + " value/versions/1", Map.of("schema", other.replace('\'', '"')));
            references.add(Map.of("name", name, "subject", name + " value", "version", 1));
        }
        schemas.add(parser.parse(schema.replace('\'', '"')));
        answers.put(
                "/schemas/ids/" + schemas.size(),
                Map.of("schema", schema.replace('\'', '"'), "references", references));
        return schemas.size();
    }

    /** Avro's own library encodes the datum, which is given in Avro's JSON. */
    byte[] framed(int id, String datum) throws IOException {
        Schema schema = schemas.get(id - 1);
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        bytes.write(ByteBuffer.allocate(5).put((byte) 0).putInt(id).array());
        BinaryEncoder encoder = EncoderFactory.get().blockingBinaryEncoder(bytes, null);
        Object value = new GenericDatumReader<>(schema)
                .read(null, DecoderFactory.get().jsonDecoder(schema, datum.replace('\'', '"')));
        new GenericDatumWriter<>(schema).write(value, encoder);
        encoder.flush();
        return bytes.toByteArray();
    }

    @Override
    public void close() {
        server.stop(0);
    }

    private void answer(HttpExchange exchange) throws IOException {
        try (exchange) {
            String login = "Basic " + Base64.getEncoder().encodeToString("reader:sesame".getBytes(UTF_8));
            Object answer = answers.get(exchange.getRequestURI().getPath());
            int status = isDown
                    ? 503
                    : !login.equals(exchange.getRequestHeaders().getFirst("Authorization"))
                            ? 401
                            : answer == null ? 404 : 200;
            byte[] body = new ObjectMapper()
                    .writeValueAsBytes(status == 200 ? answer : Map.of("error_code", status == 404 ? 40403 : status));
            exchange.sendResponseHeaders(status, body.length);
            exchange.getResponseBody().write(body);
        }
    }
}
