package dev.forebay.ingest;

import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.ingest.spelling.PlainTime;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.value.Times;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** In the tables, a tilde stands between the values of a column. */
class SpellingsTest extends Loading {
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            1.234~1.234,5~-0,25                 | -               | DOUBLE      | 1234.0~1234.5~-0.25
            1,234~1,234.5~.5                    | -               | DOUBLE      | 1234.0~1234.5~0.5
            1.234~2.000.000~7                   | -               | BIGINT      | 1234~2000000~7
            1,234~12,5                          | -               | DOUBLE      | 1.234~12.5
            1\u00a0234,5~1\u202f000~12 345      | -               | DOUBLE      | 1234.5~1000.0~12345.0
            1'234.5~12,34,567                   | -               | DOUBLE      | 1234.5~1234567.0
            (1,200.50)~3-~\u22124~+5~１２       | -               | DOUBLE      | -1200.5~-3.0~-4.0~5.0~12.0
            1,5E3~2                             | -               | DOUBLE      | 1500.0~2.0
            1.234                               | decimal=comma   | BIGINT      | 1234
            1.234                               | decimal=point   | DOUBLE      | 1.234
            0,123~1,234                         | -               | DOUBLE      | 0.123~1.234
            1.5~2,5                             | -               | VARCHAR     | 1.5~2,5
            01.234~1,23,4                       | -               | VARCHAR     | 01.234~1,23,4
            192.168.100.200~123 456 789~(1)~1E5 | -               | VARCHAR     | 192.168.100.200~123 456 789~(1)~1E5
            $5~$6                               | -               | VARCHAR     | $5~$6
            1.2.10~5²                           | -               | VARCHAR     | 1.2.10~5²
            03/04/2025                          | text=V          | VARCHAR     | 03/04/2025
            03/04/2025~31/01/2025               | -               | DATE        | 2025-04-03~2025-01-31
            03/04/2025~1/31/2025~2025-02-01     | -               | DATE        | 2025-03-04~2025-01-31~2025-02-01
            31.01.2025~1.2.2025~3-4-2025        | -               | DATE        | 2025-01-31~2025-02-01~2025-04-03
            05/05/2025~2025/1/2~2025.01.03      | -               | DATE        | 2025-05-05~2025-01-02~2025-01-03
            03/04/2025                          | date-order=mdy  | DATE        | 2025-03-04
            31 Jan 2025~Sept 2nd, 2025~01FEB2025 | -              | DATE        | 2025-01-31~2025-09-02~2025-02-01
            Friday, May 2, 2025~3. März 2025    | -               | DATE        | 2025-05-02~2025-03-03
            31-Jan-49~31-Jan-50                 | years-from=1950 | DATE        | 2049-01-31~1950-01-31
            03/04/25~31/12/99                   | years-from=1950 | DATE        | 2025-04-03~1999-12-31
            25/04/03         | years-from=2000 date-order=ymd     | DATE        | 2025-04-03
            1/31/2025 1:45\u202fpm~2/1/2025     | -               | TIMESTAMP   | 2025-01-31T13:45:00~2025-02-01T00:00:00
            Fri, 31 Jan 2025 13:45:00 GMT       | -               | TIMESTAMPTZ | 2025-01-31T13:45:00Z
            31/Jan/2025:13:45:00 +0100          | -               | TIMESTAMPTZ | 2025-01-31T12:45:00Z
            1:45pm~12:00 a.m.                   | -               | TIME        | 13:45:00~00:00:00
            Yes~no~NULL                         | -               | BOOLEAN     | true~false~null
            F~F                                 | -               | VARCHAR     | F~F
            NO~Y                                | -               | VARCHAR     | NO~Y
            """)
    void aColumnGetsItsTypeAndValuesWhetherItsTableIsNewOrNot(String cells, String flags, String type, String values) {
        TableDefinition table = table("k VARCHAR", "v " + type);
        RowFile file = column(cells, flags);
        assertThat(table(Map.of(), file.inferColumns(allocator)).columns()).isEqualTo(table.columns());
        assertThat(values(table, file)).isEqualTo(values);
        assertThat(values(table, column(cells, flags))).isEqualTo(values);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            1,234~5               | DOUBLE | line 2, column 'v': '1,234' can be 1234 or 1.234 | --decimal point or --decimal comma
            5~1.234               | DOUBLE | line 3, column 'v': '1.234' can be 1.234 or 1234 | --decimal point or --decimal comma
            03/04/2025~05/05/2025 | DATE   | '03/04/2025' can be 2025-04-03 or 2025-03-04     | --date-order dmy or --date-order mdy
            31/01/2025~01/31/2025 | DATE   | line 3, column 'v': '01/31/2025' has another order | --date-order dmy or --date-order mdy
            31-Jan-25             | DATE   | '31-Jan-25' has a year of two digits             | --years-from 1950
            31/01/25              | DATE   | --years-from 1950                                | --date-order dmy or --date-order ymd
            """)
    void whatIsAmbiguousIsRefusedWithItsFlagEvenWhereBadRowsAreLeftOut(
            String cells, String type, String what, String flag) {
        TableDefinition table = table("k VARCHAR", "v " + type);
        assertRefused(table, column(cells, "-").rejectingTo(reject -> {})).hasMessageContainingAll(what, flag);
        RowFile file = column(cells, "-");
        assertRefused(table(Map.of(), file.inferColumns(allocator)), file)
                .hasMessageContainingAll(what, flag, "--text v");
    }

    @Test
    void theLastRowOfALargeStreamSettlesTheFirst() {
        String text = "d;n\n03/04/2025;1.234\n" + "2025-01-01;1\n".repeat(60_000) + "30/04/2025;1.234,5\n";
        assertThat(load(table("d DATE", "n DECIMAL(6,1)"), file(text))).startsWith("[\"2025-04-03\",1234.0,false]");
    }

    @Test
    void betweenCommasAPointIsTheDecimalMarkUnlessTheFileUsesCommasToo() {
        TableDefinition table = table("a DOUBLE", "b DOUBLE");
        assertThat(load(table, file("a,b\n1.234,2\n"))).containsExactly("[1.234,2.0,false]");
        assertRefused(table, file("a,b\n1.234,2\n5,\"2,5\"\n")).hasMessageContaining("--decimal point or");
    }

    @Test
    void aTablesTypeAllowsSpellingsThatWouldElseBeText() {
        assertThat(values(table("k VARCHAR", "v DECIMAL(6,2)"), column("$1,234.50~-$2~007", "-")))
                .isEqualTo("1234.50~-2.00~7.00");
        assertThat(values(table("k VARCHAR", "v DATE"), column("20250131", "-")))
                .isEqualTo("2025-01-31");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            $1~2 €     | -              | DOUBLE       | line 3, column 'v': '2 €' is not in $
            12%        | -              | DOUBLE       | '12%' does not fit DOUBLE
            1.234,567  | -              | DECIMAL(6,2) | '1.234,567', read as '1234.567' does not fit DECIMAL(6,2)
            1.5        | decimal=comma  | DOUBLE       | '1.5' does not agree with --decimal comma
            01/31/2025 | date-order=dmy | DATE         | '01/31/2025' does not agree with --date-order dmy
            30/02/2025 | -              | DATE         | '30/02/2025' does not fit DATE
            45688      | -              | DATE         | '45688' does not fit DATE
            """)
    void aValueThatDoesNotFitIsQuotedAsTheFileHasIt(String cells, String flags, String type, String message) {
        assertRefused(table("k VARCHAR", "v " + type), column(cells, flags)).hasMessageContaining(message);
    }

    @Test
    void doublesAreTheNearestToTheirText() {
        SplittableRandom random = new SplittableRandom(3);
        List<String> texts = Stream.generate(
                        () -> BigDecimal.valueOf(random.nextLong() >> random.nextInt(64), random.nextInt(20)))
                .limit(5000)
                .map(BigDecimal::toPlainString)
                .toList();
        String read = values(table("k VARCHAR", "v DOUBLE"), column(String.join("~", texts), "decimal=point"));
        assertThat(Stream.of(read.split("~")).map(Double::valueOf).toList())
                .isEqualTo(texts.stream().map(Double::valueOf).toList());
    }

    @Test
    void theQuickWayForTimesAgreesWithTheDefinition() {
        SplittableRandom random = new SplittableRandom(4);
        List<String> forms = List.of("0001-01-01", "2024-02-29 23:59:59.5Z", "9999-12-31T10:20:30.123456-08:30");
        PlainTime quick = new PlainTime();
        int accepted = 0;
        for (int i = 0; i < 30_000; i++) {
            char[] text = forms.get(i % 3).toCharArray();
            text[random.nextInt(text.length)] = "0123456789:+-.TZ".charAt(random.nextInt(16));
            int length = random.nextBoolean() ? text.length : 1 + random.nextInt(text.length);
            if (quick.read((new String(text) + "00000000").getBytes(StandardCharsets.US_ASCII), 0, length)) {
                assertThat(quick.micros()).isEqualTo(Times.parseTimestamp(text, 0, length));
                accepted++;
            }
        }
        assertThat(accepted).isGreaterThan(3000);
    }

    private RowFile column(String cells, String flags) {
        return file("k;v\nx;" + cells.replace("~", "\nx;")).with(flags(flags));
    }

    private String values(TableDefinition table, RowFile file) {
        return load(table, file).stream()
                .map(row -> row.substring("[\"x\",".length(), row.length() - ",false]".length())
                        .replace("\"", ""))
                .collect(Collectors.joining("~"));
    }
}
