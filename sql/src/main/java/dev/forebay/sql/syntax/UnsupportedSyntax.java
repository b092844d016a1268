package dev.forebay.sql.syntax;

import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.antlr.v4.runtime.Token;

/** Statements and clauses that other SQL has and ours lacks, so that each is refused by its name. */
final class UnsupportedSyntax {
    private static final List<List<String>> STATEMENTS = phrases("""
            ABORT, ALTER DATABASE, ALTER TABLE, ALTER, ANALYZE, ATTACH, BEGIN, CHECKPOINT, COMMENT, COMMIT, COPY,
            CREATE FUNCTION, CREATE INDEX, CREATE MACRO, CREATE MATERIALIZED VIEW, CREATE OR REPLACE MATERIALIZED VIEW,
            CREATE OR REPLACE, CREATE PERSISTENT SECRET, CREATE SECRET, CREATE SEQUENCE, CREATE SOURCE, CREATE TEMP,
            CREATE TEMPORARY, CREATE TYPE, CREATE UNIQUE INDEX, CREATE VIEW, DEALLOCATE, DETACH, DROP FUNCTION,
            DROP INDEX, DROP MACRO, DROP MATERIALIZED VIEW, DROP SECRET, DROP SEQUENCE, DROP SOURCE, DROP TYPE,
            DROP VIEW, END, EXECUTE, EXPLAIN ANALYZE, EXPLAIN CREATE, EXPLAIN DELETE, EXPLAIN INSERT, EXPLAIN UPDATE,
            EXPORT, FORCE CHECKPOINT, FORCE INSTALL, GRANT, IMPORT, INSERT OR IGNORE, INSERT OR REPLACE,
            INSERT OVERWRITE, INSTALL, LOAD, MERGE, PRAGMA, PREPARE, REFRESH MATERIALIZED VIEW, REFRESH, RESET, REVOKE,
            ROLLBACK, SET, SHOW SOURCES, START TRANSACTION, TRUNCATE, UPDATE EXTENSIONS, USE, VACUUM""");
    private static final List<List<String>> CLAUSES = phrases("""
            CHECK, COLLATE, COMMENT, DEFAULT, FOREIGN KEY, GENERATED, ON CONFLICT, REFERENCES, RETURNING, UNIQUE""");

    private UnsupportedSyntax() {}

    static Optional<ForebayException> statement(List<Token> tokens) {
        return firstMatch(STATEMENTS, tokens, 0);
    }

    static Optional<ForebayException> clauseAt(List<Token> tokens, int index) {
        return firstMatch(CLAUSES, tokens, index);
    }

    static ForebayException refusal(String name) {
        return new ForebayException(ErrorCode.UNSUPPORTED, name + " is not supported");
    }

    private static Optional<ForebayException> firstMatch(List<List<String>> phrases, List<Token> tokens, int from) {
        List<String> words = tokens.subList(from, Math.min(tokens.size(), from + 5)).stream()
                .map(token -> token.getText().toUpperCase(Locale.ROOT))
                .toList();
        return phrases.stream()
                .filter(phrase -> Collections.indexOfSubList(words, phrase) == 0)
                .findFirst()
                .map(phrase -> refusal(String.join(" ", phrase)));
    }

    private static List<List<String>> phrases(String list) {
        return Arrays.stream(list.split(",\\s+"))
                .map(phrase -> List.of(phrase.split(" ")))
                .toList();
    }
}
