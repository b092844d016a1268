package dev.forebay.ingest;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A CSV or TSV file that can be read many times, and what its passes have found out about it. */
final class CsvFile {
    private final String name;
    private final FileFormat format;
    private final ReadOptions options;
    private final Supplier<Contents> reopen;
    private final Predicate<String> isColumn;
    private final Set<String> notes = new LinkedHashSet<>();
    private @Nullable CsvLayout layout;
    private @Nullable QuotingTrial trial;

    /** @param reopen starts a pass beside the current one, which it also closes in the end */
    CsvFile(
            String name,
            FileFormat format,
            ReadOptions options,
            Supplier<Contents> reopen,
            Predicate<String> isColumn) {
        this.name = name;
        this.format = format;
        this.options = options;
        this.reopen = reopen;
        this.isColumn = isColumn;
    }

    String name() {
        return name;
    }

    ReadOptions options() {
        return options;
    }

    /** What was skipped or guessed, as sentences. */
    List<String> notes() {
        return List.copyOf(notes);
    }

    void note(String sentence) {
        notes.add(sentence);
    }

    CsvRecords records(Contents contents, BadRows badRows) {
        Utf8Text text = new Utf8Text(contents.bytes(), options);
        return new CsvRecords(
                this,
                atHeader(text),
                badRows,
                () -> text.guess().ifPresent(encoding -> note("Read the text as " + encoding)));
    }

    /** A file of this one's header and some of its rows. Only the last part can have the footer. */
    CsvFile part(Supplier<Contents> open, boolean isLast) {
        CsvFile part =
                new CsvFile(name, format, isLast ? options : options.with(ReadOptions.FOOTER, "0"), open, isColumn);
        part.layout = layout;
        return part;
    }

    /** The rows once more, for a look at those that the current pass has not reached. */
    CsvRecords recordsAhead() {
        return records(reopen.get(), BadRows.passedOver());
    }

    /** The quoting under which to read the row that a scanner has just split. */
    Quoting quotingOf(CsvScanner row, int width) {
        if (trial == null) {
            trial = new QuotingTrial(
                    Quoting.allowedBy(options).stream()
                            .filter(other -> row.quoting().quote() == '"' || other.quote() != '"')
                            .filter(other -> !row.quoting().escapes() || other.escapes())
                            .toList(),
                    width,
                    () -> atHeader(new Utf8Text(reopen.get().bytes(), options)));
        }
        Quoting quoting = trial.settle(row.hasBackslash(), row.hasApostrophe());
        if (trial.isInDoubt()) {
            throw Refusals.invalidFile(
                    name + ", line " + row.record().line(),
                    "the apostrophes in every row may be quotes or a part of the text; say which with "
                            + options.advice(ReadOptions.QUOTE, "single", "double"));
        }
        return quoting;
    }

    /** Its record is the header, or is empty if there is none. */
    private CsvScanner atHeader(Utf8Text text) {
        TextWindow window = new TextWindow(text, name);
        CsvScanner.prime(window);
        if (layout == null) {
            layout = CsvLayout.detect(window, format, options, isColumn);
            if (layout.headerLine() > 1 && options.headerLine.isEmpty()) {
                note("Took line %d for the header".formatted(layout.headerLine()));
            }
        }
        CsvScanner scanner = new CsvScanner(window, layout.separator(), layout.quoting());
        CsvRecord record = scanner.record();
        while (scanner.next()) {
            if (record.line() >= layout.headerLine() && !record.isEmptyRow(true)) {
                return scanner;
            }
        }
        record.begin(window.bytes(), layout.headerLine());
        return scanner;
    }
}
