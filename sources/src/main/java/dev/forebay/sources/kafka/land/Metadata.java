package dev.forebay.sources.kafka.land;

import dev.forebay.model.table.ColumnType;
import dev.forebay.model.table.Names;
import dev.forebay.model.value.Times;
import dev.forebay.sources.kafka.format.RecordFormat;
import dev.forebay.sources.run.SourceOptions;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/** What a record has beside its value, and can have as columns. */
enum Metadata {
    TOPIC(ColumnType.Scalar.VARCHAR),
    PARTITION(ColumnType.Scalar.INTEGER),
    OFFSET(ColumnType.Scalar.BIGINT),
    TIMESTAMP(ColumnType.Scalar.TIMESTAMPTZ),
    KEY(ColumnType.Scalar.VARCHAR),
    KEY_BYTES(ColumnType.Scalar.BLOB),
    HEADERS(new ColumnType.ListOf(new ColumnType.StructOf(List.of(
            new ColumnType.Member("key", ColumnType.Scalar.VARCHAR),
            new ColumnType.Member("value", ColumnType.Scalar.BLOB)))));

    private static final String PREFIX = "_kafka_";

    private final ColumnType type;
    private final String column = PREFIX + Names.fold(name());

    Metadata(ColumnType type) {
        this.type = type;
    }

    static Set<Metadata> chosenBy(SourceOptions options) {
        List<String> names =
                Arrays.stream(values()).map(part -> Names.fold(part.name())).toList();
        Set<Metadata> chosen = EnumSet.noneOf(Metadata.class);
        for (String name : options.names(TopicOptions.METADATA)) {
            if (!names.contains(Names.fold(name))) {
                throw options.invalid("option '%s' can list %s, not '%s'"
                        .formatted(TopicOptions.METADATA, String.join(", ", names), name));
            }
            chosen.add(values()[names.indexOf(Names.fold(name))]);
        }
        return chosen;
    }

    static boolean isColumn(String name) {
        return Arrays.stream(values()).anyMatch(part -> part.column.equalsIgnoreCase(name));
    }

    /** Null if it has none, or one that no column can hold. */
    static @Nullable Instant timeOf(ConsumerRecord<?, ?> record) {
        return record.timestamp() < 0 || record.timestamp() > Times.MAX_MICROS / 1000
                ? null
                : Instant.ofEpochMilli(record.timestamp());
    }

    static List<Map<String, @Nullable Object>> headersOf(ConsumerRecord<?, ?> record) {
        List<Map<String, @Nullable Object>> headers = new ArrayList<>();
        for (Header header : record.headers()) {
            Map<String, @Nullable Object> pair = new LinkedHashMap<>();
            pair.put("key", header.key());
            pair.put("value", header.value());
            headers.add(pair);
        }
        return headers;
    }

    String column() {
        return column;
    }

    ColumnType type() {
        return type;
    }

    @Nullable
    Object of(ConsumerRecord<byte[], byte[]> record, RecordFormat format) {
        return switch (this) {
            case TOPIC -> record.topic();
            case PARTITION -> record.partition();
            case OFFSET -> record.offset();
            case TIMESTAMP -> timeOf(record);
            case KEY -> record.key() == null ? null : format.keyText(record.key());
            case KEY_BYTES -> record.key();
            case HEADERS -> headersOf(record);
        };
    }
}
