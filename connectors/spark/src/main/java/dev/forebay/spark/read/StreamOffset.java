package dev.forebay.spark.read;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.forebay.client.wire.Json;
import dev.forebay.model.service.Start;
import dev.forebay.model.table.Position;
import java.util.Optional;
import org.apache.spark.sql.connector.read.streaming.Offset;
import org.jspecify.annotations.Nullable;

/**
 * How far a stream has come, as Spark's checkpoint holds it: {@code {"position":"p7:120,98"}}. The end of the first
 * batch also has {@code from}, which is {@code snapshot} or the position at which the stream began. So a replay of that
 * batch gives the same rows, with no file besides Spark's own.
 */
final class StreamOffset extends Offset {
    /** Before the first batch. */
    static final StreamOffset BEGINNING = new StreamOffset(null, null);

    private final @Nullable Start from;
    private final @Nullable Position position;

    StreamOffset(@Nullable Start from, @Nullable Position position) {
        this.from = from;
        this.position = position;
    }

    static StreamOffset parse(String text) {
        JsonNode json = Json.read(text.getBytes(UTF_8));
        return new StreamOffset(
                json.has("from") ? Start.parse(Json.text(json, "from")) : null,
                json.has("position") ? Position.parse(Json.text(json, "position")) : null);
    }

    Optional<Start> from() {
        return Optional.ofNullable(from);
    }

    Optional<Position> position() {
        return Optional.ofNullable(position);
    }

    @Override
    public String json() {
        ObjectNode json = Json.object();
        from().ifPresent(start -> json.put("from", start.toString()));
        position().ifPresent(reached -> json.put("position", reached.toString()));
        return json.toString();
    }
}
