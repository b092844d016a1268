package dev.forebay.node.sql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.model.batch.ArrowSchemas;
import dev.forebay.model.batch.BatchStream;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.service.Statements;
import java.util.stream.IntStream;
import org.apache.arrow.vector.types.pojo.Field;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ResultsTest {
    @RegisterExtension
    static final SqlNode NODE = new SqlNode();

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            sum(9223372036854775807) * 4 | HUGEINT | DECIMAL(38,0) | 36893488147419103228
            255::UTINYINT | UTINYINT | SMALLINT | 255
            18446744073709551615::UBIGINT | UBIGINT | DECIMAL(20,0) | 18446744073709551615
            '340282366920938463463374607431768211455'::UHUGEINT | UHUGEINT | VARCHAR | 340282366920938463463374607431768211455
            'ffffffff-0000-4000-8000-000000000001'::UUID | UUID | UUID | ffffffff-0000-4000-8000-000000000001
            '{"a": 1}'::JSON | JSON | JSON | {"a": 1}
            'b'::ENUM('a', 'b') | ENUM | VARCHAR | b
            INTERVAL 90 MINUTE | INTERVAL | VARCHAR | 01:30:00
            '2020-01-02 03:04:05.678'::TIMESTAMP_MS | TIMESTAMP_MS | TIMESTAMP | 2020-01-02T03:04:05.678
            '2020-01-02 03:04:05.123456789'::TIMESTAMP_NS | TIMESTAMP_NS | VARCHAR | 2020-01-02 03:04:05.123456789
            '2020-01-02 03:04:05'::TIMESTAMPTZ | TIMESTAMPTZ | TIMESTAMPTZ | 2020-01-02T03:04:05Z
            '03:04:05+02'::TIMETZ | TIME WITH TIME ZONE | VARCHAR | 03:04:05+02
            '101'::BIT | BIT | VARCHAR | 101
            array_value(1, 2) | INTEGER[2] | INTEGER[] | [1, 2]
            NULL | INTEGER | INTEGER | NULL
            [] | INTEGER[] | INTEGER[] | []
            (1, 'a') | STRUCT(INTEGER, VARCHAR) | STRUCT("v1" INTEGER, "v2" VARCHAR) | {v1=1, v2=a}
            {'a "b': [1::UINTEGER], 'select': NULL} | STRUCT | STRUCT("a ""b" BIGINT[], "select" INTEGER) | {a "b=[1], select=null}
            MAP {'k': INTERVAL 1 DAY} | MAP(VARCHAR, INTERVAL) | MAP(VARCHAR, VARCHAR) | {k=1 day}
            MAP {[1]: 2} | MAP(INTEGER[], INTEGER) | VARCHAR | {[1]=2}
            union_value(n := 2) | UNION | VARCHAR | 2
            42::VARIANT | VARIANT | VARCHAR | 42
            """)
    void everyTypeComesInAFormThatATableCouldHold(String expression, String sqlType, String form, String value) {
        BatchStream result = NODE.open("SELECT " + expression);
        Field field = result.batch().getSchema().getFields().get(0);
        assertThat(SqlNode.drain(result)).containsExactly(value);
        assertThat(field.getMetadata().get(Statements.SQL_TYPE_KEY)).startsWith(sqlType);
        assertThat(ArrowSchemas.typeOf(field).orElseThrow()).hasToString(form);
    }

    @Test
    void aNumberOfMoreThan38DigitsIsAnErrorNotAWrongValue() {
        NODE.refusal("SELECT 170141183460469231731687303715884105727", ErrorCode.QUERY_FAILED, "DECIMAL(38,0)");
    }

    @Test
    void namesAreKeptAndMayRepeat() {
        try (BatchStream result = NODE.open("SELECT 1 AS a, 2 AS a, 3 AS \"A 😀\", count(*) -- the end")) {
            assertThat(result.batch().getSchema().getFields())
                    .extracting(Field::getName)
                    .containsExactly("a", "a", "A 😀", "count_star()");
        }
    }

    @Test
    void orderIsKeptAcrossBatches() {
        assertThat(NODE.rows("SELECT i::HUGEINT FROM range(300000) t(i) ORDER BY -i"))
                .isEqualTo(IntStream.range(0, 300_000)
                        .mapToObj(i -> Integer.toString(299_999 - i))
                        .toList());
    }

    @Test
    void rowsAreComputedAsTheyAreRead() {
        try (BatchStream endless = NODE.open("FROM range(1000000000000000)")) {
            assertThat(endless.next()).isTrue();
            assertThat(SqlNode.rowsOf(endless.batch())).startsWith("0", "1");
        }
    }

    @Test
    void quotesAndCommentsAreReadAsDuckDbReadsThem() {
        assertThat(NODE.rows("/* a /* b */ ; */ SELECT\u00a0$x$;'$x$, e'\\';', 'a' -- c\n 'b';;"))
                .containsExactly(";'|';|ab");
    }
}
