package dev.forebay.node.sources;

import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.extension.ExtendWith;

/** One class, so that all its cases run in one JVM and share a broker. */
@Tag("slow")
@ExtendWith(TestKafka.Shared.class)
class KafkaSourceTest {
    @Nested
    class Json extends KafkaJsonCases {
        Json(TestKafka kafka) {
            super(kafka);
        }
    }

    @Nested
    class Schemas extends KafkaSchemasCases {
        Schemas(TestKafka kafka) {
            super(kafka);
        }
    }

    @Nested
    class Offsets extends KafkaOffsetsCases {
        Offsets(TestKafka kafka) {
            super(kafka);
        }
    }
}
