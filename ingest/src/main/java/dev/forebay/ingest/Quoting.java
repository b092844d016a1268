package dev.forebay.ingest;

import java.util.List;
import java.util.stream.Stream;

/**
 * How a cell of CSV holds a separator, a quote or a line end.
 *
 * @param escapes whether a backslash takes the next character as it is. Two quotes always stand for one.
 */
record Quoting(char quote, boolean escapes) {
    /** No byte equals it. */
    static final char NO_QUOTE = '\u0100';

    /** Those that the options leave open, the standard one first. */
    static List<Quoting> allowedBy(ReadOptions options) {
        return options.quote
                .map(Stream::of)
                .orElseGet(() -> Stream.of('"', '\''))
                .flatMap(quote -> options.escapes
                        .map(Stream::of)
                        .orElseGet(() -> Stream.of(false, true))
                        .map(escapes -> new Quoting(quote, escapes)))
                .toList();
    }
}
