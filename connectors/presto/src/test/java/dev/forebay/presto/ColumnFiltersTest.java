package dev.forebay.presto;

import static org.assertj.core.api.Assertions.assertThat;

import com.facebook.presto.common.predicate.Domain;
import com.facebook.presto.common.predicate.Range;
import com.facebook.presto.common.predicate.ValueSet;
import com.facebook.presto.common.type.BigintType;
import com.facebook.presto.common.type.DateType;
import com.facebook.presto.common.type.TimeType;
import com.facebook.presto.common.type.TimeZoneKey;
import com.facebook.presto.common.type.TimestampType;
import com.facebook.presto.common.type.Type;
import com.facebook.presto.common.type.VarcharType;
import dev.forebay.model.filter.Filter;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.ColumnType;
import dev.forebay.model.value.Micros;
import io.airlift.slice.Slices;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.LongSupplier;
import java.util.function.LongUnaryOperator;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Holds the filters to Presto's own reading of a domain, for every stored value that a test offers. */
class ColumnFiltersTest {
    private static final SessionTimes UTC = new SessionTimes(TimeZoneKey.UTC_KEY, false);

    @Test
    void numbersPassExactlyWhenTheyAreInTheDomainOrTheFiltersSayThatTheyAreWider() {
        Random random = new Random(1);
        int exact = 0;
        for (int round = 0; round < 500; round++) {
            Domain domain = randomDomain(BigintType.BIGINT, random, () -> random.nextInt(12));
            ColumnFilters filters = filters(ColumnType.Scalar.BIGINT, domain, UTC);
            check(filters, domain, null, null);
            LongStream.range(-1, 13).forEach(value -> check(filters, domain, value, value));
            exact += filters.isExact() ? 1 : 0;
        }
        assertThat(exact).isBetween(100, 450);
    }

    @ParameterizedTest
    @CsvSource({
        "America/New_York, true, 2021-03-14T07:00:00Z",
        "America/New_York, true, 2021-11-07T06:00:00Z",
        "America/New_York, true, 2021-07-01T00:00:00Z",
        "America/New_York, false, 2021-03-14T07:00:00Z",
        "Pacific/Apia, true, 2011-12-30T10:00:00Z",
        "Asia/Kathmandu, true, 1970-01-01T00:00:00Z"
    })
    void timestampsKeepTheirWallClockAndTheirRowsWhereTheClocksChange(String zone, boolean legacy, Instant near) {
        SessionTimes times = new SessionTimes(TimeZoneKey.getTimeZoneKey(zone), legacy);
        LongUnaryOperator reader = times.reader(ColumnType.Scalar.TIMESTAMP);
        Random random = new Random(2);
        LongSupplier millis =
                () -> near.toEpochMilli() + random.nextInt(-300, 300) * 1_200_000L + random.nextInt(-1, 2);
        for (int round = 0; round < 200; round++) {
            Domain domain = randomDomain(TimestampType.TIMESTAMP, random, millis);
            ColumnFilters filters = filters(ColumnType.Scalar.TIMESTAMP, domain, times);
            for (int probe = 0; probe < 500; probe++) {
                long micros = millis.getAsLong() * 1000 + random.nextInt(-1, 2);
                LocalDateTime stored = LocalDateTime.ofInstant(Micros.toInstant(micros), ZoneOffset.UTC);
                long read = reader.applyAsLong(micros);
                assertThat(read)
                        .isEqualTo(stored.atZone(ZoneId.of(legacy ? zone : "UTC"))
                                .toInstant()
                                .toEpochMilli());
                check(filters, domain, stored, read);
            }
        }
    }

    @Test
    void aValueThatTheColumnCannotHoldIsLeftToPresto() {
        assertLeftToPresto(ColumnType.Scalar.VARCHAR, VarcharType.VARCHAR, Slices.wrappedBuffer((byte) 0xFF));
        assertLeftToPresto(ColumnType.Scalar.VARCHAR, VarcharType.VARCHAR, Slices.utf8Slice("x".repeat(2000)));
        assertLeftToPresto(ColumnType.Scalar.JSON, VarcharType.VARCHAR, Slices.utf8Slice("{"));
        assertLeftToPresto(ColumnType.Scalar.UUID, VarcharType.VARCHAR, Slices.utf8Slice("no UUID"));
        assertLeftToPresto(ColumnType.Scalar.DATE, DateType.DATE, 5_000_000L);
        assertLeftToPresto(ColumnType.Scalar.TIME, TimeType.TIME, -1L);
        assertLeftToPresto(ColumnType.Scalar.TIMESTAMP, TimestampType.TIMESTAMP, Long.MAX_VALUE);
    }

    @Test
    void aLongListBecomesItsBounds() {
        List<Long> values = LongStream.rangeClosed(0, ColumnFilters.MAX_LISTED_VALUES)
                .map(n -> 2 * n)
                .boxed()
                .toList();

        ColumnFilters filters =
                filters(ColumnType.Scalar.BIGINT, Domain.multipleValues(BigintType.BIGINT, values), UTC);

        assertThat(filters.filters())
                .containsExactly(
                        Filter.of("c", Filter.Operator.GREATER_OR_EQUAL, 0L),
                        Filter.of("c", Filter.Operator.LESS_OR_EQUAL, 2000L));
        assertThat(filters.isExact()).isFalse();
    }

    private static void assertLeftToPresto(ColumnType type, Type prestoType, Object value) {
        ColumnFilters filters = filters(type, Domain.singleValue(prestoType, value), UTC);
        assertThat(filters.filters()).as("%s", type).isEmpty();
        assertThat(filters.isExact()).isFalse();
    }

    private static void check(ColumnFilters filters, Domain domain, Object stored, Object inPresto) {
        boolean passes = filters.filters().stream().allMatch(filter -> filter.matches(stored));
        boolean wanted = domain.includesNullableValue(inPresto);
        if (wanted || filters.isExact()) {
            assertThat(passes).as("%s against %s", stored, filters.filters()).isEqualTo(wanted);
        }
    }

    private static ColumnFilters filters(ColumnType type, Domain domain, SessionTimes times) {
        return new ColumnFilters(new Column(1, "c", "c", type, true), domain, times);
    }

    private static Domain randomDomain(Type type, Random random, LongSupplier values) {
        List<Range> ranges = new ArrayList<>();
        for (int count = 1 + random.nextInt(3); count > 0; count--) {
            long value = values.getAsLong();
            ranges.add(
                    switch (random.nextInt(6)) {
                        case 0 -> Range.lessThan(type, value);
                        case 1 -> Range.greaterThan(type, value);
                        case 2 -> Range.greaterThanOrEqual(type, value);
                        default -> Range.equal(type, value);
                    });
        }
        Domain domain = Domain.create(ValueSet.copyOfRanges(type, ranges), random.nextBoolean());
        return random.nextBoolean() || domain.isAll() ? domain : domain.complement();
    }
}
