package dev.forebay.e2e.commands;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.e2e.harness.Outcome;
import dev.forebay.e2e.harness.ServerExtension;
import dev.forebay.e2e.harness.ServerProcess;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
@ExtendWith(ServerExtension.class)
class LoadCommandTest {
    private static ServerProcess server;

    @TempDir
    Path folder;

    @BeforeAll
    static void start(ServerProcess started) {
        server = started;
    }

    @Test
    void createsAMissingTableFromItsFiles() throws IOException {
        String csv = file("first one.csv", "id,day,seq,note\n1,2030-01-01,2,new\n2,2030-01-02,1,old\n");
        Path gzipped = folder.resolve("second.jsonl.gz");
        try (OutputStream out = new GZIPOutputStream(Files.newOutputStream(gzipped))) {
            out.write("""
                    {"id":1,"day":"2030-01-01","seq":1,"note":"late"}
                    {"id":2,"day":"2030-01-02","seq":2,"note":"new"}
                    """.getBytes(UTF_8));
        }

        Outcome load = server.run(
                "load",
                "notes",
                csv,
                gzipped.toString(),
                "--key",
                "id,day",
                "--ordering",
                "seq",
                "--partition-by",
                "day");

        assertThat(load.succeeded().out()).startsWith("Loaded 4 rows into notes");
        assertThat(load.err()).startsWith("Created table notes").doesNotContain("\r");
        assertThat(server.http().sql("SELECT id, year(day), note FROM notes ORDER BY id"))
                .containsExactly("1|2030|new", "2|2030|new");
        assertThat(server.http().sql("SELECT count(DISTINCT _commit) FROM \"notes$changes\""))
                .containsExactly("1");
    }

    @Test
    void theNewFieldsOfAllFilesAddTheirColumns() throws IOException {
        server.http().sql("CREATE TABLE growing (n INT, half AS n // 2) WITH ('unknown-fields' = 'add')");
        String second = file("more.jsonl", "{\"n\":4,\"b\":true}");
        Outcome.of(server.clientCommand("load", "growing", "-", second), "n,a,empty\n2,x,\n")
                .succeeded();
        assertThat(server.http().sql("FROM growing ORDER BY n")).containsExactly("2|1|x|NULL", "4|2|NULL|true");
    }

    @Test
    void readsStandardInput() {
        Outcome.of(server.clientCommand("load", "piped", "-"), "a\tb\n1\tx y\n2\tz\n")
                .succeeded();
        Outcome.of(server.clientCommand("load", "piped", "-"), "[{\"b\":\"w\",\"a\":3}]")
                .succeeded();
        assertThat(server.http().sql("SELECT a + 1, b FROM piped ORDER BY a")).containsExactly("2|x y", "3|z", "4|w");
    }

    @Test
    void whatSqlPrintsLoadsBackUnchanged() {
        String columns = " (k INT, v VARCHAR, seen TIMESTAMPTZ, raw BLOB, tags INT[])";
        server.http().sql("CREATE TABLE original" + columns);
        server.http().sql("""
                INSERT INTO original VALUES (1, '', '2030-01-02 03:04:05.678+00', '\\xFF', [1, NULL]),
                  (2, NULL, NULL, NULL, NULL), (3, ' a,"b"' || chr(10), NULL, '', [])""");
        for (String format : List.of("csv", "jsonl")) {
            server.http().sql("CREATE TABLE " + format + columns);
            String printed = server.run("sql", "--format", format, "FROM original")
                    .succeeded()
                    .out();
            Outcome.of(server.clientCommand("load", format, "-"), printed).succeeded();
            assertThat(server.http().sql("FROM " + format))
                    .containsExactlyInAnyOrderElementsOf(server.http().sql("FROM original"));
        }
    }

    @Test
    void aFailedLoadStoresNothingFromAnyFile() throws IOException {
        server.http().sql("CREATE TABLE counts (n TINYINT)");
        Outcome load = server.run("load", "counts", file("good.csv", "n\n1\n"), file("bad.csv", "n\n2\n300\n"));

        assertThat(load.refusal()).contains("bad.csv", "'n'", "300");
        assertThat(server.http().sql("FROM counts")).isEmpty();
    }

    @Test
    void aFailedLoadTakesAwayTheTableThatItCreated() throws IOException {
        Outcome load = server.run("load", "halfway", file("gap.csv", "id,v\n1,a\n,b\n"), "--key", "id");

        assertThat(load.refusal()).contains("'id'");
        assertThat(server.http().sql("SHOW TABLES")).noneMatch(row -> row.contains("halfway"));
    }

    @Test
    void optionsThatContradictAnExistingTableAreRefused() throws IOException {
        server.http().sql("CREATE TABLE keyed (a INT PRIMARY KEY, b INT)");
        String csv = file("rows.csv", "a,b\n1,2\n");

        assertThat(server.run("load", "keyed", csv, "--key", "b").refusal()).contains("--key b", "keyed");
        assertThat(server.run("load", "keyed", csv, "--key", "A").succeeded().out())
                .startsWith("Loaded 1 row ");
        assertThat(server.run("load", "keyed", csv, "absent.csv").refusal()).contains("absent.csv");
    }

    private String file(String name, String text) throws IOException {
        return Files.writeString(folder.resolve(name), text).toString();
    }
}
