package dev.forebay.cli.shell;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.forebay.model.table.ColumnType;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.table.TableId;
import dev.forebay.model.table.TableName;
import dev.forebay.model.table.TableSpec;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jline.reader.EOFError;
import org.jline.reader.Parser.ParseContext;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LineEditingTest {
    private final SqlParser parser = new SqlParser();
    private final SqlCompleter completer =
            new SqlCompleter(() -> List.of(table("gauges", "level", "Last Seen"), table("pumps", "litres")));

    @ParameterizedTest
    @ValueSource(strings = {"SELECT 1", "SELECT ';", "SELECT 1; SELECT 2 -- ;", "exit now"})
    void enterContinuesAStatementThatIsStillOpen(String line) {
        assertThatThrownBy(() -> parser.parse(line, line.length(), ParseContext.ACCEPT_LINE))
                .isInstanceOf(EOFError.class)
                .hasMessageContaining("semicolon");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "SELECT\n1; -- done", "EXIT", "\\q"})
    void enterAcceptsWhatIsComplete(String line) {
        assertThat(parser.parse(line, line.length(), ParseContext.ACCEPT_LINE).line())
                .isEqualTo(line);
    }

    @Test
    void keywordsFollowTheCaseOfWhatWasTyped() {
        assertThat(complete("SEL")).containsExactly("SELECT");
        assertThat(complete("sel")).containsExactly("select");
    }

    @Test
    void tablesAndTheirViewsAreOffered() {
        assertThat(complete("FROM default.GAU")).containsExactly("gauges");
        assertThat(complete("FROM pumps$ch")).containsExactly("pumps$changes");
    }

    @Test
    void columnsComeFromTheTablesThatTheStatementNames() {
        assertThat(complete("SELECT sum(li")).containsExactly("like", "limit", "litres");
        assertThat(complete("FROM gauges g WHERE g.li")).containsExactly("like", "limit");
        assertThat(complete("FROM gauges WHERE \"last s")).containsExactly("\"Last Seen\"");
    }

    private Set<String> complete(String line) {
        return completer.wordsFor(
                line, parser.parse(line, line.length(), ParseContext.COMPLETE).word());
    }

    private static TableDefinition table(String name, String... columns) {
        List<TableSpec.ColumnSpec> specs = Stream.of(columns)
                .map(column -> new TableSpec.ColumnSpec(column, ColumnType.Scalar.INTEGER, true))
                .toList();
        return new TableSpec(TableName.of(name), specs, List.of(), List.of(), Map.of()).define(new TableId(1));
    }
}
