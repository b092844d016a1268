package dev.forebay.ingest;

import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.model.table.TableDefinition;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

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

    @Test
    void utf16NeedsItsMarkAndOtherEncodingsAreRefusedByLine() {
        String text = "id,name,paid\n1,\"Zoë, A\",true\n2,,false\n";
        assertThat(load(table, file(text.getBytes(StandardCharsets.UTF_16)))).isEqualTo(ROWS);
        assertThat(load(table, file(("\ufeff" + text).getBytes(StandardCharsets.UTF_16LE))))
                .isEqualTo(ROWS);
        assertRefused(table, file(text.getBytes(StandardCharsets.ISO_8859_1)))
                .hasMessageContaining("line 2: it is not UTF-8");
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
