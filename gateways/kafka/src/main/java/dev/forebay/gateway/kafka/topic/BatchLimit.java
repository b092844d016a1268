package dev.forebay.gateway.kafka.topic;

import dev.forebay.gateway.kafka.api.Refusal;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.table.TableOptions;
import org.apache.kafka.common.protocol.Errors;

/** The largest batch that a topic takes. As in Kafka, it counts the bytes that were sent, compressed or not. */
public final class BatchLimit {
    public static final String CONFIG = "max.message.bytes";
    public static final int MOST_BYTES = 16 << 20;

    private BatchLimit() {}

    public static int of(TableDefinition table) {
        String given = table.options().given().get(TableOptions.KAFKA_PREFIX + CONFIG);
        return given != null && isValid(given) ? Integer.parseInt(given) : MOST_BYTES;
    }

    public static boolean isValid(String text) {
        return text.matches("\\d{1,9}") && Integer.parseInt(text) <= MOST_BYTES;
    }

    public static void check(TableDefinition table, int bytes) {
        if (bytes > of(table)) {
            throw new Refusal(
                    Errors.MESSAGE_TOO_LARGE,
                    "The batch has %d bytes, and the %s of topic %s is %d"
                            .formatted(bytes, CONFIG, TopicNames.of(table.name()), of(table)));
        }
    }
}
