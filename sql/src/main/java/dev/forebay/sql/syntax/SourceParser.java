package dev.forebay.sql.syntax;

import dev.forebay.sql.grammar.SqlParser;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Reads the statements about sources. */
final class SourceParser {
    private SourceParser() {}

    static Statement parse(SqlParser.CreateSourceContext create) {
        return new Statement.CreateSource(
                Spelling.name(create.identifier()), create.ifNotExists() != null, optionsOf(create.option()));
    }

    static Statement parse(SqlParser.AlterSourceContext alter) {
        String name = Spelling.name(alter.identifier());
        return alter.PAUSE() != null || alter.RESUME() != null
                ? new Statement.PauseSource(name, alter.PAUSE() != null)
                : new Statement.AlterSource(
                        name,
                        optionsOf(alter.option()),
                        alter.optionKey().stream().map(Spelling::optionKey).toList());
    }

    static Statement parse(SqlParser.DropSourceContext drop) {
        return new Statement.DropSource(
                Spelling.name(drop.identifier()), drop.ifExists() != null, drop.FORCE() != null);
    }

    private static Map<String, String> optionsOf(List<SqlParser.OptionContext> given) {
        Map<String, String> options = new LinkedHashMap<>();
        given.forEach(option -> Spelling.addOption(option, options));
        return options;
    }
}
