package dev.forebay.ingest;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.model.batch.ArrowSchemas;
import dev.forebay.model.batch.BatchStream;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.ColumnType;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.value.Values;
import dev.forebay.model.value.VectorValues;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.Supplier;
import org.apache.arrow.vector.FieldVector;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class JsonLoadTest extends Loading {
    private final TableDefinition table = table("id INTEGER", "name VARCHAR");

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{\"id\":1,\"name\":\"é\"}\n{\"id\":2}\n",
                "\ufeff{\"NAME\":\"\\u00e9\",\"Id\":\"1\"}\r\n\r\n{\"id\":2.0,\"name\":null}",
                "[ {\"id\":1,\"name\":\"é\"},\n {\"id\":2} ]",
                "{\n\"id\":1,\"name\":\"é\"}{\"id\":2}",
                "[{\"id\":1,\"name\":\"é\"}] [] [{\"id\":2}]"
            })
    void everyArrangementGivesTheSameRows(String text) throws IOException {
        List<String> expected = List.of("[1,\"é\",false]", "[2,null,false]");
        assertThat(load(table, file(text))).isEqualTo(expected);
        assertThat(load(table, file(gzip(text.getBytes(UTF_8))))).isEqualTo(expected);
        assertThat(load(table, file(text.getBytes(StandardCharsets.UTF_16LE)))).isEqualTo(expected);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", " \n", "[]"})
    void nothingIsNoRows(String text) {
        assertThat(load(table, file(text))).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            {"id":3000000000}     | Table t, row 2 (line 2), column 'id': '3000000000' does not fit INTEGER
            {"id":true}           | column 'id': 'true' does not fit INTEGER
            {"name":{"a":1}}      | column 'name': '{"a":1}' does not fit VARCHAR: it is an object
            {"name":"\\ud800"}    | surrogate
            {"colour":1}          | row 2 (line 2): there is no column 'colour'. The columns are: id, name
            {"id":1,"ID":2}       | column 'ID' is given twice
            {"_op":"remove"}      | 'remove' is not an operation
            {"id":1,              | row 2 (line 2): this is not valid JSON
            [{"id":1}             | not valid JSON
            7                     | a row must be a JSON object, but this starts with '7'
            [[{"id":1}]]          | a row must be a JSON object
            """)
    void refusalsSayWhereAndWhy(String line, String message) {
        assertRefused(table, file("{\"id\":1}\n" + line)).hasMessageContaining(message);
    }

    @Test
    void aTableMayIgnoreUnknownFields() {
        TableDefinition lenient = table(Map.of("unknown-fields", "ignore"), List.of(column("id INTEGER")));
        assertThat(load(lenient, file("{\"x\":{\"id\":[5]},\"id\":1}"))).containsExactly("[1,false]");
    }

    @Test
    void changesLoadBack() {
        String changes = """
                {"id":1,"name":"a","_shard":0,"_offset":0,"_op":"upsert","_commit":1,"_time":"2024-01-01T00:00:00Z"}
                {"_position":"p1:1"}
                {"id":1,"name":null,"_op":"delete"}
                """;
        assertThat(load(table, file(changes))).containsExactly("[1,\"a\",false]", "[1,null,true]");
    }

    @Test
    void aTablesOwnColumnKeepsItsName() {
        assertThat(load(
                        table("_op VARCHAR", "_position INTEGER"),
                        file("{\"_position\":1,\"_op\":\"x\",\"__op\":\"delete\"}")))
                .containsExactly("[\"x\",1,true]");
    }

    @Test
    void edgeValuesOfEveryTypeComeBackAsTheyWereWritten() {
        Map<String, String> values = new LinkedHashMap<>();
        values.put("BOOLEAN", "true");
        values.put("TINYINT", "-128");
        values.put("SMALLINT", "32767");
        values.put("BIGINT", "-9223372036854775808");
        values.put("FLOAT", "1.4E-45");
        values.put("DOUBLE[]", "[\"NaN\",-0.0,1.7976931348623157E308,null]");
        values.put("DECIMAL(38,9)", "-99999999999999999999999999999.999999999");
        values.put("VARCHAR", "\"\\u0000😀 \"");
        values.put("JSON", "{\"a\":[1.10,\"😀\",null]}");
        values.put("JSON[]", "[\"x\",1]");
        values.put("BLOB", "\"AP8=\"");
        values.put("UUID", "\"ffffffff-0000-0000-0000-000000000001\"");
        values.put("DATE", "\"0001-01-01\"");
        values.put("TIME", "\"23:59:59.999999\"");
        values.put("TIMESTAMP", "\"1969-12-31T23:59:59.999999\"");
        values.put("TIMESTAMPTZ", "\"9999-12-31T23:59:59.999999Z\"");
        values.put("INTEGER[][]", "[[],null,[1]]");
        values.forEach((type, json) -> assertThat(load(table("v " + type), file("{}{\"v\":" + json + "}{}")))
                .containsExactly("[null,false]", "[" + json + ",false]", "[null,false]"));
    }

    @Test
    void theQuickWayAgreesWithCoercion() {
        SplittableRandom random = new SplittableRandom(2);
        for (String type : List.of("TINYINT", "BIGINT", "DOUBLE", "DECIMAL(5,2)", "DECIMAL(18,18)", "DECIMAL(38,20)")) {
            ColumnType parsed = column("v " + type).type();
            try (FieldVector vector = ArrowSchemas.field("v", parsed).createVector(allocator)) {
                CellWriter writer = new CellWriter(vector, parsed);
                for (int i = 0; i < 3000; i++) {
                    char[] text = new char[random.nextInt(random.nextBoolean() ? 7 : 22)];
                    for (int at = 0; at < text.length; at++) {
                        text[at] = "0001234567899.-".charAt(random.nextInt(at == 0 ? 15 : 14));
                    }
                    Object quick = outcome(() -> {
                        writer.write(0, text, 0, text.length);
                        return VectorValues.read(vector, parsed, 0);
                    });
                    assertThat(quick).isEqualTo(outcome(() -> Values.coerce(parsed, new String(text))));
                }
            }
        }
    }

    @Test
    void aLongInputComesInBoundedBatchesWithProgress(@TempDir Path folder) throws IOException {
        Path path = Files.writeString(
                folder.resolve("rows.jsonl"), ("{\"name\":\"" + "x".repeat(1000) + "\"}\n").repeat(15_000));
        List<Double> progress = new ArrayList<>();
        int rows = 0;
        try (RowFile file = RowFile.of(path, scratch);
                BatchStream batches = file.read(table, allocator)) {
            while (batches.next()) {
                rows += batches.batch().getRowCount();
                assertThat(batches.batch().getVector(1).getBufferSize()).isLessThan(5 << 20);
                progress.add(file.progress().orElseThrow());
            }
        }
        assertThat(rows).isEqualTo(15_000);
        assertThat(progress).hasSize(4).isSorted().endsWith(1.0);
    }

    @Test
    void limitsAreNamed() throws IOException {
        assertRefused(table, file("{\"name\":\"" + "x".repeat(17 << 20) + "\"}"))
                .hasMessageContaining("at most 16 MiB");
        assertRefused(table("v JSON"), file("{\"v\":" + "[".repeat(300))).hasMessageContaining("nesting depth");
        assertRefused(table("v INTEGER[]"), file("{\"v\":[" + "1,".repeat(1_000_001) + "1]}"))
                .hasMessageContaining("at most 1000000 elements");
        assertRefused(table, file(gzip("{}".repeat(50_000).getBytes(UTF_8))).limitedTo(9999))
                .hasMessageContaining("limit of 9999 bytes");
    }

    @Test
    void gzipIsReadWholeOrRefused() throws IOException {
        byte[] one = gzip("{\"id\":1}\n".getBytes(UTF_8));
        byte[] two = ByteBuffer.allocate(2 * one.length).put(one).put(one).array();
        assertThat(load(table, file(two))).hasSize(2);
        assertRefused(table, file(Arrays.copyOf(two, two.length - 3))).hasMessageContaining("ends too early");
    }

    private static Object outcome(Supplier<Object> attempt) {
        try {
            return attempt.get();
        } catch (ForebayException refusal) {
            return refusal.getMessage();
        }
    }
}
