package dev.forebay.cli.shell;

import dev.forebay.sql.Scripts;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jline.reader.CompletingParsedLine;
import org.jline.reader.EOFError;
import org.jline.reader.ParsedLine;
import org.jline.reader.Parser;

/** Tells the line editor when a statement is complete, and which word the cursor is in. */
final class SqlParser implements Parser {
    private static final Pattern SHELL_COMMAND = Pattern.compile("(?i)\\s*(exit|quit|\\\\q|help|\\\\\\?)\\s*;?\\s*");

    /** The word that {@code line} is, if it is one for the shell itself. Those need no semicolon. */
    static Optional<String> shellCommand(String line) {
        Matcher command = SHELL_COMMAND.matcher(line);
        return command.matches() ? Optional.of(command.group(1).toLowerCase(Locale.ROOT)) : Optional.empty();
    }

    @Override
    public ParsedLine parse(String line, int cursor, ParseContext context) {
        if (context == ParseContext.ACCEPT_LINE
                && !Scripts.isComplete(line)
                && shellCommand(line).isEmpty()) {
            throw new EOFError(-1, -1, "The statement has no semicolon yet");
        }
        return new WordAtCursor(line, cursor, line.substring(wordStart(line, cursor), cursor));
    }

    @Override
    public boolean isEscapeChar(char character) {
        return false;
    }

    /** A quoted name that is still open is one word from its quote on, spaces and all. */
    private static int wordStart(String line, int cursor) {
        if (line.chars().limit(cursor).filter(character -> character == '"').count() % 2 == 1) {
            return line.lastIndexOf('"', cursor - 1);
        }
        int start = cursor;
        while (start > 0 && Character.isJavaIdentifierPart(line.charAt(start - 1))) {
            start--;
        }
        return start;
    }

    private record WordAtCursor(String line, int cursor, String word) implements CompletingParsedLine {
        @Override
        public int wordCursor() {
            return word.length();
        }

        @Override
        public int wordIndex() {
            return 0;
        }

        @Override
        public List<String> words() {
            return List.of(word);
        }

        @Override
        public CharSequence escape(CharSequence candidate, boolean complete) {
            return candidate;
        }

        @Override
        public int rawWordCursor() {
            return word.length();
        }

        @Override
        public int rawWordLength() {
            return word.length();
        }
    }
}
