package dev.forebay.presto;

import com.facebook.presto.common.predicate.Domain;
import com.facebook.presto.common.predicate.Marker;
import com.facebook.presto.common.predicate.Range;
import com.facebook.presto.common.type.Decimals;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.filter.Filter;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.ColumnType;
import dev.forebay.model.value.Micros;
import dev.forebay.model.value.Times;
import dev.forebay.model.value.Values;
import io.airlift.slice.Slice;
import io.airlift.slice.Slices;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.UUID;

/** Filters that pass every value of one column's domain, and as few others as they can. */
final class ColumnFilters {
    /** Every split carries its filters, which is why they are bounded. */
    static final int MAX_LISTED_VALUES = 1000;

    private static final int MAX_LISTED_BYTES = 64 << 10;
    private static final int MAX_EXCLUDED_VALUES = 16;
    private static final int MAX_VALUE_BYTES = 1024;

    private final Column column;
    private final SessionTimes times;
    private final List<Filter> filters = new ArrayList<>();
    private boolean exact = true;

    ColumnFilters(Column column, Domain domain, SessionTimes times) {
        this.column = column;
        this.times = times;
        if (domain.isOnlyNull()) {
            filters.add(Filter.of(column.name(), Filter.Operator.IS_NULL));
        } else if (domain.isNullAllowed()) {
            exact = domain.isAll();
        } else if (domain.getValues().isAll()) {
            filters.add(Filter.of(column.name(), Filter.Operator.IS_NOT_NULL));
        } else if (column.type().isNested()) {
            exact = false;
        } else {
            addRanges(domain.getValues().getRanges().getOrderedRanges());
        }
    }

    List<Filter> filters() {
        return filters;
    }

    /** Whether the filters pass nothing but the domain. */
    boolean isExact() {
        return exact;
    }

    private void addRanges(List<Range> ranges) {
        ColumnType type = column.type();
        Marker low = ranges.get(0).getLow();
        Marker high = ranges.get(ranges.size() - 1).getHigh();
        if (SessionTimes.isTime(type)) {
            addTimeBound(low, true);
            addTimeBound(high, false);
            exact &= ranges.size() == 1;
        } else if (!addList(ranges)) {
            addBound(low, Filter.Operator.GREATER_OR_EQUAL, Filter.Operator.GREATER);
            addBound(high, Filter.Operator.LESS_OR_EQUAL, Filter.Operator.LESS);
            addGaps(ranges);
        }
        // What NaN compares to is a setting of Presto's, so it has the last word.
        exact &= type != ColumnType.Scalar.FLOAT && type != ColumnType.Scalar.DOUBLE;
    }

    private boolean addList(List<Range> ranges) {
        if (ranges.size() > MAX_LISTED_VALUES || !ranges.stream().allMatch(Range::isSingleValue)) {
            return false;
        }
        List<Object> listed = ranges.stream().map(Range::getSingleValue).toList();
        List<Object> values =
                listed.stream().flatMap(value -> constant(value).stream()).toList();
        if (values.size() < listed.size()
                || listed.stream().mapToInt(ColumnFilters::bytesOf).sum() > MAX_LISTED_BYTES) {
            return false;
        }
        filters.add(new Filter(column.name(), Filter.Operator.IN, values));
        return true;
    }

    private void addGaps(List<Range> ranges) {
        if (ranges.size() - 1 > MAX_EXCLUDED_VALUES) {
            exact = false;
            return;
        }
        for (int i = 1; i < ranges.size(); i++) {
            Marker before = ranges.get(i - 1).getHigh();
            Marker after = ranges.get(i).getLow();
            boolean oneValue = before.getBound() == Marker.Bound.BELOW
                    && after.getBound() == Marker.Bound.ABOVE
                    && before.greaterAdjacent().equals(after.lesserAdjacent());
            add(Filter.Operator.NOT_EQUAL, oneValue ? constant(before.getValue()) : Optional.empty());
        }
    }

    private void addBound(Marker bound, Filter.Operator inclusive, Filter.Operator exclusive) {
        if (bound.getValueBlock().isPresent()) {
            add(bound.getBound() == Marker.Bound.EXACTLY ? inclusive : exclusive, constant(bound.getValue()));
        }
    }

    /** One of Presto's milliseconds stands for a thousand stored values. */
    private void addTimeBound(Marker bound, boolean low) {
        if (bound.getValueBlock().isEmpty()) {
            return;
        }
        int outwards = low ? -1 : 1;
        long value = (Long) bound.getValue();
        OptionalLong stored = times.storedMillis((ColumnType.Scalar) column.type(), value);
        exact &= stored.isPresent();
        long millis = stored.orElse(value + outwards * SessionTimes.MAX_OFFSET_MILLIS)
                - (bound.getBound() == Marker.Bound.EXACTLY ? 0 : outwards);
        add(
                low ? Filter.Operator.GREATER_OR_EQUAL : Filter.Operator.LESS_OR_EQUAL,
                SessionTimes.isStorable(millis)
                        ? time(millis * SessionTimes.MICROS_PER_MILLI + (low ? 0 : SessionTimes.MICROS_PER_MILLI - 1))
                        : Optional.empty());
    }

    private void add(Filter.Operator operator, Optional<Object> value) {
        value.ifPresent(constant -> filters.add(Filter.of(column.name(), operator, constant)));
        exact &= value.isPresent();
    }

    private Optional<Object> time(long micros) {
        if (column.type() == ColumnType.Scalar.TIME) {
            boolean inDay = micros >= 0 && micros < Times.MICROS_PER_DAY;
            return inDay ? Optional.of(LocalTime.MIDNIGHT.plus(micros, ChronoUnit.MICROS)) : Optional.empty();
        }
        Instant instant = Micros.toInstant(micros);
        return Optional.of(
                column.type() == ColumnType.Scalar.TIMESTAMP
                        ? LocalDateTime.ofInstant(instant, ZoneOffset.UTC)
                        : instant);
    }

    /** Empty if the column cannot hold the value, or would hold another in its place. */
    private Optional<Object> constant(Object value) {
        if (bytesOf(value) > MAX_VALUE_BYTES) {
            return Optional.empty();
        }
        try {
            Object stored = Values.coerce(column.type(), plain(value));
            boolean isText = value instanceof Slice && (stored instanceof String || stored instanceof UUID);
            boolean differs = isText && !Slices.utf8Slice(stored.toString()).equals(value);
            boolean isNaN = stored instanceof Number number && Double.isNaN(number.doubleValue());
            return differs || isNaN ? Optional.empty() : Optional.of(stored);
        } catch (ForebayException | DateTimeException misfit) {
            return Optional.empty();
        }
    }

    /** From the form in which Presto computes. */
    private Object plain(Object value) {
        ColumnType type = column.type();
        if (type instanceof ColumnType.Decimal decimal) {
            return value instanceof Slice wide
                    ? new BigDecimal(Decimals.decodeUnscaledValue(wide), decimal.scale())
                    : BigDecimal.valueOf((Long) value, decimal.scale());
        }
        if (value instanceof Slice bytes) {
            return type == ColumnType.Scalar.BLOB ? bytes.getBytes() : bytes.toStringUtf8();
        }
        if (type == ColumnType.Scalar.FLOAT) {
            return Float.intBitsToFloat(((Long) value).intValue());
        }
        return type == ColumnType.Scalar.DATE ? LocalDate.ofEpochDay((Long) value) : value;
    }

    private static int bytesOf(Object value) {
        return value instanceof Slice bytes ? bytes.length() : Long.BYTES;
    }
}
