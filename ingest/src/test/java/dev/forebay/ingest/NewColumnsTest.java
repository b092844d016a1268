package dev.forebay.ingest;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class NewColumnsTest {
    @Test
    void withNoTableEachFieldThatHasAValueInAWholeRecordNeedsAColumn() {
        List<byte[]> records = Stream.of(
                        "\uFEFF{\"n\":1,\"late\":null,\"never\":null,\"_op\":\"upsert\",\"mixed\":1}",
                        "{\"broken\":1,",
                        "[1]",
                        "{\"N\":2.5,\"late\":\"2025-03-01T10:00:00Z\",\"mixed\":{\"inner\":1},\"code\":\"007\"}")
                .map(record -> record.getBytes(UTF_8))
                .toList();
        assertThat(NewColumns.ofJson(null, records))
                .extracting(column -> column.name() + " " + column.type())
                .containsExactly("n DOUBLE", "mixed JSON", "late TIMESTAMPTZ", "code VARCHAR");
    }
}
