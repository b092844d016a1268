package dev.forebay.cli.load;

import dev.forebay.cli.terminal.UsageException;
import dev.forebay.ingest.ReadOptions;
import dev.forebay.model.error.ForebayException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that settle what a file of CSV leaves open. */
final class TextOptions {
    @Option(
            names = "--" + ReadOptions.ENCODING,
            paramLabel = "NAME",
            description = "The text's encoding, such as windows-1251. Default: found from its bytes.")
    @Nullable
    String encoding;

    @Option(
            names = "--" + ReadOptions.SEPARATOR,
            paramLabel = "SIGN",
            description = "comma, semicolon, tab, pipe, space, or the sign itself.")
    @Nullable
    String separator;

    @Option(names = "--" + ReadOptions.QUOTE, paramLabel = "KIND", description = "double, single or none.")
    @Nullable
    String quote;

    @Option(names = "--" + ReadOptions.ESCAPE, paramLabel = "KIND", description = "backslash or none.")
    @Nullable
    String escape;

    @Option(
            names = "--" + ReadOptions.HEADER_LINE,
            paramLabel = "N",
            description = "The line of the header. Those above it are skipped.")
    @Nullable
    String headerLine;

    @Option(
            names = "--" + ReadOptions.FOOTER,
            paramLabel = "N",
            description = "How many last lines to skip, not counting empty ones.")
    @Nullable
    String footer;

    @Option(
            names = "--" + ReadOptions.DECIMAL,
            paramLabel = "MARK",
            description = "point or comma: what 1.234 and 1,234 mean.")
    @Nullable
    String decimal;

    @Option(
            names = "--" + ReadOptions.DATE_ORDER,
            paramLabel = "ORDER",
            description = "dmy, mdy or ymd: what 03/04/2025 means.")
    @Nullable
    String dateOrder;

    @Option(
            names = "--" + ReadOptions.YEARS_FROM,
            paramLabel = "YEAR",
            description = "The first of the 100 years in which years of two digits lie.")
    @Nullable
    String yearsFrom;

    @Option(
            names = "--" + ReadOptions.TEXT,
            paramLabel = "COLUMN",
            split = ",",
            description = "Columns of a new table that stay VARCHAR, whatever they look like.")
    List<String> text = new ArrayList<>();

    ReadOptions toReadOptions() {
        Map<String, @Nullable String> given = new HashMap<>();
        given.put(ReadOptions.ENCODING, encoding);
        given.put(ReadOptions.SEPARATOR, separator);
        given.put(ReadOptions.QUOTE, quote);
        given.put(ReadOptions.ESCAPE, escape);
        given.put(ReadOptions.HEADER_LINE, headerLine);
        given.put(ReadOptions.FOOTER, footer);
        given.put(ReadOptions.DECIMAL, decimal);
        given.put(ReadOptions.DATE_ORDER, dateOrder);
        given.put(ReadOptions.YEARS_FROM, yearsFrom);
        given.put(ReadOptions.TEXT, String.join(",", text));
        given.values().removeIf(Objects::isNull);
        try {
            return ReadOptions.ofFlags(given);
        } catch (ForebayException senseless) {
            throw new UsageException(senseless.getMessage());
        }
    }
}
