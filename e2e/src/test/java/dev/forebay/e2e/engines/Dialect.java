package dev.forebay.e2e.engines;

import dev.forebay.model.table.ColumnType;
import dev.forebay.model.value.Micros;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.temporal.ChronoUnit;
import java.util.HexFormat;

/** How each reader's SQL reaches into a nested value, and how it prints one that is not. */
enum Dialect {
    FOREBAY("\"", "%s[%s]") {
        @Override
        String size(ColumnType type, String value) {
            return (type instanceof ColumnType.ListOf ? "len(" : "cardinality(") + value + ")";
        }

        @Override
        String printed(ColumnType type, String value) {
            return type == ColumnType.Scalar.JSON ? value + "::VARCHAR" : value;
        }
    },
    FLINK("`", "%s[%s]") {
        @Override
        Object parse(ColumnType type, String text) {
            return type == ColumnType.Scalar.BLOB ? HexFormat.of().parseHex(text) : text;
        }
    },
    SPARK("`", "try_element_at(%s, %s)") {
        @Override
        String size(ColumnType type, String value) {
            return "nullif(cardinality(" + value + "), -1)";
        }

        @Override
        String printed(ColumnType type, String value) {
            if (type == ColumnType.Scalar.TIMESTAMPTZ) {
                return "unix_micros(" + value + ")";
            }
            return type == ColumnType.Scalar.BLOB ? "base64(" + value + ")" : "CAST(" + value + " AS STRING)";
        }
    },
    PRESTO("\"", "element_at(%s, %s)") {
        @Override
        String printed(ColumnType type, String value) {
            return type == ColumnType.Scalar.TIMESTAMPTZ
                    ? "date_diff('millisecond', from_unixtime(0, 'UTC'), " + value + ") * 1000"
                    : value;
        }
    };

    private final String quote;
    private final String element;

    Dialect(String quote, String element) {
        this.quote = quote;
        this.element = element;
    }

    String quoted(String name) {
        return quote + name + quote;
    }

    /** NULL if there is none. */
    String element(String value, String indexOrKey) {
        return element.formatted(value, indexOrKey);
    }

    String size(ColumnType type, String value) {
        return "cardinality(" + value + ")";
    }

    String printed(ColumnType type, String value) {
        return value;
    }

    /** From what {@link #printed} gave, to anything that {@link Values#coerce} takes. */
    Object parse(ColumnType type, String text) {
        return type == ColumnType.Scalar.TIMESTAMPTZ && text.matches("-?\\d+")
                ? Micros.toInstant(Long.parseLong(text))
                : text;
    }

    /** A value as the engine can hold it: Flink's TIME, and each of Presto's time types, has milliseconds. */
    Object held(Object value) {
        if (value instanceof LocalTime time && (this == FLINK || this == PRESTO)) {
            return time.truncatedTo(ChronoUnit.MILLIS);
        }
        if (value instanceof LocalDateTime time && this == PRESTO) {
            return time.truncatedTo(ChronoUnit.MILLIS);
        }
        return value instanceof Instant time && this == PRESTO ? time.truncatedTo(ChronoUnit.MILLIS) : value;
    }
}
