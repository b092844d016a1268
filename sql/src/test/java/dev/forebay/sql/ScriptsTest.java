package dev.forebay.sql;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ScriptsTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT 'a;''b'",
                "SELECT \"a;\"\"b\"",
                "SELECT e'a\\';b'",
                "SELECT 'a\\'",
                "SELECT $$;$$",
                "SELECT $x$ $$; $X$; $x$",
                "SELECT /* ; /* ; */ ; */ 1",
                "SELECT -- ;\n 1",
                "FROM t$a$",
                "SELECT '😀;', 1"
            })
    void aSemicolonInQuotesOrCommentsEndsNothing(String statement) {
        assertThat(Scripts.split(statement + ";" + statement)).containsExactly(statement, statement);
        assertThat(Scripts.isComplete(statement)).isFalse();
        assertThat(Scripts.isComplete(statement + "; -- done")).isTrue();
    }

    @ParameterizedTest
    @ValueSource(strings = {"SELECT 'a;", "SELECT 'a'';", "SELECT \"a;", "SELECT e'a\\';", "SELECT $x$;", "/* /* */;"})
    void anOpenQuoteOrCommentRunsToTheEnd(String script) {
        assertThat(Scripts.isComplete(script)).isFalse();
        assertThat(Scripts.split(script)).containsExactly(script);
    }

    @Test
    void emptyStatementsAreLeftOut() {
        assertThat(Scripts.split(" ;; -- one\nSELECT 1 /* two */; /* three */")).containsExactly("SELECT 1");
        assertThat(Scripts.isComplete(" -- nothing")).isTrue();
    }
}
