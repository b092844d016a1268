package dev.forebay.flink.table;

import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.plan.ReadRequest;
import dev.forebay.model.service.Start;
import dev.forebay.model.table.ColumnType;
import dev.forebay.model.value.Values;
import java.time.Instant;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.table.factories.FactoryUtil;

/** What the connector's options may hold. A table's defaults are checked when it is declared, and hints when it is used. */
public final class OptionValues {
    private OptionValues() {}

    public static void check(ReadableConfig options) {
        for (ConfigOption<String> place : List.of(ConnectorOptions.SCAN_START, ConnectorOptions.SCAN_END)) {
            require(options, place, parses(Start::parse), "snapshot, earliest, latest, a timestamp or a position");
        }
        require(
                options,
                ConnectorOptions.SCAN_AT,
                parses(OptionValues::instant),
                "a timestamp such as 2026-03-01T10:00:00Z");
        require(
                options,
                ConnectorOptions.SCAN_LEASE,
                lease -> lease.toMillis() >= 1 && lease.compareTo(ReadRequest.MAX_LEASE) <= 0,
                "from 1 ms to 24 h");
        for (ConfigOption<Long> limit : List.of(ConnectorOptions.SCAN_RATE_LIMIT, ConnectorOptions.SINK_RATE_LIMIT)) {
            require(options, limit, rows -> rows >= 1, "at least 1 row a second");
        }
        for (ConfigOption<Integer> parallelism :
                List.of(FactoryUtil.SOURCE_PARALLELISM, FactoryUtil.SINK_PARALLELISM)) {
            require(options, parallelism, subtasks -> subtasks >= 1, "at least 1");
        }
    }

    /** UTC if the text has no zone. */
    public static Instant instant(String text) {
        return (Instant) Values.coerce(ColumnType.Scalar.TIMESTAMPTZ, text);
    }

    private static <T> void require(
            ReadableConfig options, ConfigOption<T> option, Predicate<T> allowed, String wanted) {
        options.getOptional(option).filter(allowed.negate()).ifPresent(value -> {
            throw new ForebayException(
                    ErrorCode.INVALID_ARGUMENT,
                    "Option '%s' must be %s, not %s".formatted(option.key(), wanted, Values.describe(value)));
        });
    }

    private static Predicate<String> parses(Function<String, ?> parser) {
        return text -> {
            try {
                return parser.apply(text) != null;
            } catch (ForebayException misfit) {
                return false;
            }
        };
    }
}
