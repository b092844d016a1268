package dev.forebay.model.value;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.ColumnType;
import dev.forebay.model.table.ColumnType.Scalar;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CoercionTest {
    private static final ColumnType PRICE = new ColumnType.Decimal(6, 2);
    private static final ColumnType PLACE = new ColumnType.StructOf(
            List.of(new ColumnType.Member("city", Scalar.VARCHAR), new ColumnType.Member("zip", Scalar.INTEGER)));

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            BOOLEAN     | TRUE                                | true
            BOOLEAN     | 0                                   | false
            TINYINT     | -128                                | -128
            INTEGER     | ' +007 '                            | 7
            INTEGER     | 1.50e2                              | 150
            BIGINT      | -9223372036854775808.00             | -9223372036854775808
            BIGINT      | 0e999999999                         | 0
            FLOAT       | 3.4028235e38                        | 3.4028235E38
            DOUBLE      | 4.9e-324                            | 4.9E-324
            DOUBLE      | -0.0                                | -0.0
            DOUBLE      | nan                                 | NaN
            DOUBLE      | -inf                                | -Infinity
            UUID        | 123E4567-E89B-12D3-A456-426614174000| 123e4567-e89b-12d3-a456-426614174000
            DATE        | 2024/2/29                           | 2024-02-29
            DATE        | 0001-01-01 00:00:00                 | 0001-01-01
            TIME        | 12:05 am                            | 00:05:00
            TIME        | 23:59:59.999999000                  | 23:59:59.999999
            TIMESTAMP   | 2024-05-06                          | 2024-05-06T00:00:00
            TIMESTAMP   | 9999-12-31 23:59:59.999999          | 9999-12-31T23:59:59.999999
            TIMESTAMP   | 2024-05-06T07:08+02:00              | 2024-05-06T05:08:00
            TIMESTAMPTZ | 1969-12-31 23:59:59.5-0130          | 1970-01-01T01:29:59.500Z
            TIMESTAMPTZ | 2024-05-06 07:08:09+00              | 2024-05-06T07:08:09Z
            TIMESTAMPTZ | 2024-05-06 07:08:09 UTC             | 2024-05-06T07:08:09Z
            """)
    void readsTheUsualSpellings(Scalar type, String text, String expected) {
        Object value = Values.coerce(type, text);
        assertThat(Values.toText(value)).isEqualTo(expected);
        assertThat(Values.coerce(type, value)).isEqualTo(value);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            BOOLEAN     | 2                            | true or false
            TINYINT     | 128                          | -128 to 127
            INTEGER     | 1.5                          | not a whole number
            INTEGER     | 1,000                        | separator
            INTEGER     | ١٢                           | write a number
            BIGINT      | 9223372036854775808          | the range is
            BIGINT      | 1e999999999                  | the range is
            BIGINT      | 1e-999999999                 | not a whole number
            BIGINT      | 1e99999999999                | exponent
            FLOAT       | 3.5e38                       | too large
            DOUBLE      | 1e400                        | too large
            DOUBLE      | 1e-400                       | too small
            DOUBLE      | 1.5d                         | write a number
            DOUBLE      | 0x1p3                        | write a number
            JSON        | {"a":1} 2                    | not one JSON value
            JSON        | {a:1}                        | not valid JSON
            JSON        | NaN                          | not valid JSON
            JSON        | ["\\ud800"]                  | surrogate
            BLOB        | a*b                          | Base64
            UUID        | 1-1-1-1-1                    | write a UUID
            DATE        | 2023-02-29                   | write a date
            DATE        | 01/02/2024                   | write a date
            DATE        | 0000-12-31                   | 0001 to 9999
            DATE        | 2024-01-01 10:00             | time of day
            TIME        | 24:00:00                     | before 24:00
            TIME        | 10:00:00+02                  | write a time
            TIMESTAMP   | 2024-01-01T00:00:00.0000001  | microseconds
            TIMESTAMP   | 1700000000                   | write a timestamp
            TIMESTAMPTZ | 9999-12-31T23:00:00-02:00    | 0001 to 9999
            TIMESTAMPTZ | infinity                     | 0001 to 9999
            """)
    void refusesWhatWouldLoseSomething(Scalar type, String text, String reason) {
        assertRefused(type, text, "'" + text + "' does not fit " + type, reason);
    }

    @Test
    void anInstantIsSpelledAsJavaSpellsIt() {
        for (String text : List.of(
                "1970-01-01T00:00:00Z",
                "1969-12-31T23:59:59.500Z",
                "2024-02-29T10:20:00.000001Z",
                "2024-02-29T10:20:30.120Z",
                "9999-12-31T23:59:59.999999Z")) {
            assertThat(Values.toText(Instant.parse(text))).isEqualTo(text);
        }
    }

    @Test
    void aDecimalKeepsEveryDigit() {
        assertThat(Values.coerce(PRICE, "9999.990000")).isEqualTo(new BigDecimal("9999.99"));
        assertThat(Values.coerce(PRICE, 0.1)).isEqualTo(new BigDecimal("0.10"));
        assertThat(Values.coerce(new ColumnType.Decimal(2, 2), 0)).isEqualTo(new BigDecimal("0.00"));
        assertThat(Values.coerce(new ColumnType.Decimal(38, 0), Double.parseDouble("2e23")))
                .isEqualTo(new BigDecimal("2e23").setScale(0));
        assertRefused(PRICE, "1.005", "2 digits after the point");
        assertRefused(PRICE, 10_000, "4 digits before the point");
        assertRefused(PRICE, new BigDecimal("1e999999999"), "1E+999999999");
        assertRefused(PRICE, Double.NaN, "write a number");
        assertRefused(PRICE, "1".repeat(1_000_000), "...'", "at most 1100 characters");
    }

    @Test
    void objectsAreCheckedAsTheirTextIs() {
        assertThat(Values.coerce(Scalar.TIMESTAMPTZ, OffsetDateTime.parse("2024-01-01T01:00+01:00")))
                .isEqualTo(Instant.parse("2024-01-01T00:00:00Z"));
        assertRefused(Scalar.TIMESTAMPTZ, Instant.ofEpochSecond(0, 1), "finer than a microsecond");
        assertRefused(Scalar.DATE, LocalDate.MAX, "0001 to 9999");
        assertRefused(Scalar.FLOAT, 1e39, "too large");
        assertRefused(Scalar.VARCHAR, "a\ud800", "'a\\ud800'", "surrogate");
        assertRefused(Scalar.VARCHAR, 5, "not text");
    }

    @Test
    void nestedValuesAreCheckedAtEveryDepth() {
        assertThat(Values.coerce(new ColumnType.ListOf(PLACE), "[{\"ZIP\":\"8001\"},null]"))
                .hasToString("[{city=null, zip=8001}, null]");
        assertRefused(PLACE, Map.of("street", "x"), "field 'street' is unknown");
        assertRefused(PLACE, "{\"zip\":1,\"Zip\":2}", "field 'Zip' is given twice");
        assertRefused(PLACE, Map.of("zip", "x"), "field 'zip': 'x' does not fit INTEGER");
        ColumnType counts = new ColumnType.MapOf(Scalar.INTEGER, Scalar.INTEGER);
        assertRefused(counts, Collections.singletonMap(null, 1), "a key is NULL");
        assertRefused(counts, "{\"1\":1,\"01\":2}", "key '1' is given twice");
        assertRefused(counts, "[1]", "it is an array");
    }

    @Test
    void timestampsAgreeWithTheJdk() {
        SplittableRandom random = new SplittableRandom(1);
        for (int i = 0; i < 2000; i++) {
            long margin = Times.MICROS_PER_DAY;
            Instant time = Micros.toInstant(random.nextLong(Times.MIN_MICROS + margin, Times.MAX_MICROS - margin));
            ZoneOffset offset = ZoneOffset.ofTotalSeconds(random.nextInt(-72, 73) * 900);
            assertThat(Values.coerce(Scalar.TIMESTAMPTZ, time.atOffset(offset).toString()))
                    .isEqualTo(time);
        }
    }

    private static void assertRefused(ColumnType type, Object value, String... words) {
        assertThatThrownBy(() -> Values.coerce(type, value))
                .isInstanceOfSatisfying(
                        ForebayException.class,
                        error -> assertThat(error.code()).isEqualTo(ErrorCode.INVALID_ROW))
                .hasMessageContainingAll(words);
    }
}
