package dev.forebay.ingest;

import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.model.batch.BatchStream;
import dev.forebay.model.table.TableDefinition;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class CsvLoadTest extends Loading {
    private static final List<String> ROWS = List.of("[1,\"Zoë, A\",true,false]", "[2,null,false,false]");

    private final TableDefinition table = table("id BIGINT", "name VARCHAR", "paid BOOLEAN");

    static Stream<String> savedFiles() {
        return Stream.of(
                "id,name,paid\n1,\"Zoë, A\",true\n2,,false\n",
                "\ufeffid,name,paid\r\n1,\"Zoë, A\",TRUE\r\n2,,False",
                "id,name,paid\r1,\"Zoë, A\",true\r2,,false\r",
                "id;name;paid\n1;Zoë, A;true\n2;;false\n",
                "id\tname\tpaid\n1\t\"Zoë, A\"\ttrue\n2\t\tfalse\n",
                "sep=:\nid:name:paid\n1:Zoë, A:true\n2::false\n",
                "\n id , name , paid \n\n 1 , \"Zoë, A\" , true \n,,\n2,  ,false\n\n",
                "Orders of May\nid,name,paid\n1,\"Zoë, A\",true\n2,,false\n",
                "Orders,,\nExported:,today,\n,,\nid,name,paid\n1,\"Zoë, A\",true\n2,,false\n",
                "'id','name','paid'\n'1','Zoë, A','true'\n'2',,'false'\n",
                "id,name,paid\n1,'Zoë, A',true\n2,,false\n",
                "id,name,paid\n1,Zoë\\, A,true\n2,\\N,false\n",
                "\"id\",\" name \",\"paid\"\n1,\"Zoë, A\",true\n\"\",\"\",\"\"\n2,,false\n",
                "id\u0001name\u0001paid\n1\u0001Zoë, A\u0001yes\n2\u0001\u0001no\n",
                "id|name|paid\r\n1|\u00a0Zoë, A\u00a0|WAHR\r\n2||FALSCH\r\n\u001a",
                "id:name:paid\n1:Zoë, A:Y\n2::N\u001a",
                "# From: a, b\n\"Orders\" of May\nid,name,paid\n1,\"Zoë, A\",true\n2,,false\n(2 rows)\n",
                "```csv\nid,name,paid\n1,\"Zoë, A\",true\n2,,false\n```\n",
                "id,name,paid\n1,\"Zoë, A\",true\n2,,false\n,,\nSource: our shop,,\nthanks\n",
                ",id,name,paid,,\n,1,\"Zoë, A\",true,,\n,2,,false,,\n");
    }

    @ParameterizedTest
    @MethodSource("savedFiles")
    void filesAsPeopleSaveThemGiveTheSameRowsAndColumns(String text) {
        assertThat(load(table, file(text))).isEqualTo(ROWS);
        RowFile file = file(text);
        assertThat(table(Map.of(), file.inferColumns(allocator))).isEqualTo(table);
        assertThat(load(table, file)).isEqualTo(ROWS);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"UTF-8", "UTF-16", "UTF-16LE", "UTF-16BE", "x-UTF-16LE-BOM", "X-UTF-32LE-BOM", "windows-1252"})
    void encodingsAreFound(String encoding) {
        String text = "id,name,paid\n" + "0,,false\n".repeat(9000) + "1,„Fuß“ für 5 €,true\n";
        assertThat(load(table, file(text.getBytes(Charset.forName(encoding)))))
                .hasSize(9001)
                .endsWith("[1,\"„Fuß“ für 5 €\",true,false]");
    }

    @Test
    void anEncodingThatCannotBeToldIsRefusedWithItsFlag() {
        byte[] cyrillic = "id,name\n1,a\n2,Москва\n".getBytes(Charset.forName("windows-1251"));
        assertRefused(table, file(cyrillic)).hasMessageContainingAll("input, line 3", "--encoding NAME");
        assertThat(load(table, file(cyrillic).with(flags("encoding=windows-1251"))))
                .endsWith("[2,\"Москва\",null,false]");
        for (String mixed : List.of("id,name\n1,\u00c3\u00ab\n2,\u00eb\n", "id,name\n1,\u00eb\n2,\u00c3\u00ab\n")) {
            assertRefused(table, file(mixed.getBytes(StandardCharsets.ISO_8859_1)))
                    .hasMessageContainingAll("input, line 3", "--encoding NAME");
        }
    }

    @Test
    void aLateRowSettlesTheQuotingOfAnEarlyOne() {
        String filler = "0,x\n".repeat(150_000);
        assertThat(load(table, file("id,name\n1,\"a\\\\b\"\n" + filler + "2,\"say \\\"hi\\\"\"\n")))
                .startsWith("[1,\"a\\\\b\",null,false]")
                .endsWith("[2,\"say \\\"hi\\\"\",null,false]");
        assertThat(load(table, file("id,name\n1,'a'\n" + filler + "2,'b, c'\n")))
                .startsWith("[1,\"a\",null,false]")
                .endsWith("[2,\"b, c\",null,false]");
    }

    @Test
    void backslashesAndApostrophesAreTextUnlessTheFileShowsOtherwise() {
        assertThat(load(table("a VARCHAR", "b VARCHAR"), file("a,b\nC:\\new\\,'tis\n\"D:\\\",'x'\n")))
                .containsExactly("[\"C:\\\\new\\\\\",\"'tis\",false]", "[\"D:\\\\\",\"'x'\",false]");
    }

    @Test
    void headersMatchLooselyWhereOnlyOneColumnCanBeMeant() {
        assertThat(load(table("first_name VARCHAR", "zipCode VARCHAR"), file(" First Name ;\"ZIP-code \"\nAnn;08001")))
                .containsExactly("[\"Ann\",\"08001\",false]");
        assertRefused(table("id BIGINT", "a_b BIGINT", "ab BIGINT"), file("id,A B\n1,2"))
                .hasMessageContaining("no column 'A B'");
    }

    @Test
    void flagsSettleTheLayout() {
        assertThat(load(table, file("id,name\n1,'a'\n2,'b'").with(flags("quote=single"))))
                .startsWith("[1,\"a\",null,false]");
        assertThat(load(table, file("id\tname\n1\t\"a\" b").with(flags("quote=none"))))
                .containsExactly("[1,\"\\\"a\\\" b\",null,false]");
        assertThat(load(table, file("a/b/c\nid/name\n1/a\n\n2/b\n").with(flags("separator=/ header-line=2 footer=1"))))
                .containsExactly("[1,\"a\",null,false]");
        assertThat(load(table, file("name,id\na,1\nTotal,1").with(flags("footer=0"))))
                .hasSize(2);
    }

    @Test
    void whatWasSkippedOrGuessedIsNoted() {
        RowFile file = file("Prices\nid,n\n1,1\n2,2\n3,é\n3 rows\n".getBytes(StandardCharsets.ISO_8859_1));
        load(table(Map.of(), file.inferColumns(allocator)), file);
        assertThat(file.notes())
                .containsExactly(
                        "Took line 2 for the header",
                        "Skipped the footer, from line 6",
                        "Read the text as windows-1252",
                        "Column 'n' is VARCHAR, since line 5 holds 'é'");
    }

    @Test
    void anyTextSurvivesAtAnyPlaceInTheWindow() {
        SplittableRandom random = new SplittableRandom(5);
        List<String> pieces = List.of("a", "bcdefghij", ",", "\"", "\r\n", "\n", "\r", " ", "\\", "'", "é", "😀");
        List<String> values = new ArrayList<>();
        StringBuilder text = new StringBuilder("id,name\r\n");
        for (int row = 0; row < 20_000; row++) {
            String value = random.ints(row == 7000 ? 400_000 : random.nextInt(40), 0, pieces.size())
                    .mapToObj(pieces::get)
                    .collect(Collectors.joining());
            values.add(value);
            text.append(row).append(",\"").append(value.replace("\"", "\"\"")).append("\"\r\n");
        }
        List<String> found = new ArrayList<>();
        try (RowFile file = file(text.toString());
                BatchStream batches = file.read(table, allocator)) {
            while (batches.next()) {
                IntStream.range(0, batches.batch().getRowCount())
                        .forEach(row -> found.add(
                                batches.batch().getVector(1).getObject(row).toString()));
            }
        }
        assertThat(found).isEqualTo(values);
        assertRefused(table, file(text + "x,y"))
                .hasMessageContaining("line " + (text.toString().lines().count() + 1) + ",");
    }

    @Test
    void aRowPastTheLimitIsRefused() {
        assertRefused(table, file("id,name\n1," + "x".repeat(17 << 20)))
                .hasMessageContaining("16 MiB of text (line 2)");
    }

    @Test
    void quotesKeepTextAsItIs() {
        String text = "NAME,id,_op\n\"\",\"\",\n\" a\r\n\"\"b\"\" \",NULL,delete\nNULL,\\N,insert\n5\" 🟿,7,\n";
        assertThat(load(table, file(text)))
                .containsExactly(
                        "[null,\"\",null,false]",
                        "[null,\" a\\r\\n\\\"b\\\" \",null,true]",
                        "[null,\"NULL\",null,false]",
                        "[7,\"5\\\" 🟿\",null,false]");
    }

    @Test
    void aNestedValueIsItsJson() {
        assertThat(load(table("tags VARCHAR[]", "doc JSON"), file("tags,doc\n\"[\"\"a\"\"]\",{}\n")))
                .containsExactly("[[\"a\"],{},false]");
    }

    @Test
    void aHeaderAloneIsNoRows() {
        assertThat(load(table, file("id,name\n"))).isEmpty();
    }

    static Stream<List<String>> badFiles() {
        return Stream.of(
                List.of("id,name\n1,\"a\nb\"\n1.234,c", "Table t, line 4, column 'id': '1.234' does not fit BIGINT"),
                List.of("id,name\n1,Smith, John", "line 2: cell 3 holds 'John', but the header gives it no name"),
                List.of("id,name\n1,a\n2", "line 3: it has 1 cells, but the header has 2"),
                List.of("id,name\n1,\"a\n2,b", "line 2: a quoted cell does not end"),
                List.of("id,name\n1,\"a\"b", "line 2: a quoted cell does not end"),
                List.of("id,name\n1,a\nid,name\n2,b", "line 3: it repeats the header"),
                List.of("id,name\n1,a\n\ufeffid,name\n2,b", "line 3: it repeats the header"),
                List.of("id,name\n1,'a'\n2,'b'", "say which with --quote single or --quote double"),
                List.of("name,id\na,1\nTotal,1", "line 3: it may be a row or a footer"),
                List.of("id,name\n1,a\nSource: us,", "--footer 1 or --footer 0"),
                List.of("id,colour\n1,a", "the header (line 1): there is no column 'colour'"),
                List.of("id,ID\n1,2", "column 'ID' is given twice"),
                List.of("1,a\n2,b", "needs a header that names columns of table t"),
                List.of("PK\3\4....", "save it as CSV"));
    }

    @ParameterizedTest
    @MethodSource("badFiles")
    void whatIsUnclearIsRefusedWithItsLine(List<String> textAndMessage) {
        assertRefused(table, file(textAndMessage.get(0))).hasMessageContaining(textAndMessage.get(1));
    }
}
