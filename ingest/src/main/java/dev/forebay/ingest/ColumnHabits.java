package dev.forebay.ingest;

import dev.forebay.ingest.spelling.Convention;
import dev.forebay.ingest.spelling.PlainNumber;
import dev.forebay.ingest.spelling.PlainTime;
import dev.forebay.ingest.spelling.Readings;
import dev.forebay.ingest.spelling.SpelledDate;
import dev.forebay.ingest.spelling.SpelledNumber;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.Names;
import dev.forebay.model.value.Values;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Which decimal mark or order of a date each column of a file uses. A column has one, which its first telling value
 * settles. At a value with two meanings, a second pass runs ahead until it meets such a value.
 *
 * <p>What stays unsettled is an {@code INVALID_FILE}: it is no fault of one row, so that row is never just left out.
 */
final class ColumnHabits {
    /** To see whether a date with a short year is a date at all. */
    static final int SOME_CENTURY = 2000;

    private final CsvFile file;
    private final CsvRecords records;
    private final ReadOptions options;
    private final boolean isNewTable;
    private final int[] open;
    private final PlainNumber number = new PlainNumber();
    private final PlainTime time = new PlainTime();
    private @Nullable CsvRecords ahead;
    private boolean sawAll;

    ColumnHabits(CsvFile file, CsvRecords records, boolean isNewTable) {
        this.file = file;
        this.records = records;
        this.isNewTable = isNewTable && !file.options().inUrl;
        options = file.options();
        open = new int[records.header().size()];
    }

    void expectNumbers(int cell) {
        open[cell] = options.decimal.map(Convention::bit).orElse(Convention.OF_NUMBERS);
    }

    void expectDates(int cell) {
        open[cell] = options.dateOrder.map(Convention::bit).orElse(Convention.OF_DATES);
    }

    /** Whether a number's mark, if it has one, is surely the column's decimal mark. */
    boolean readsAsWritten(int cell, PlainNumber plain) {
        int left = open[cell] & plain.conventions();
        if (left == 0 || (left & ~plain.asWritten()) != 0) {
            return false;
        }
        open[cell] = left;
        return true;
    }

    /** The standard spelling of a date, or the text itself if it is none. */
    String date(int cell, String text) {
        Optional<SpelledDate> date = SpelledDate.of(text, options.yearsFrom.orElse(SOME_CENTURY));
        if (date.isEmpty()) {
            return text;
        }
        if (date.get().hasShortYear() && options.yearsFrom.isEmpty()) {
            Map<Convention, String> meanings = meanings(cell, date.get().readings());
            throw unsettled(
                    cell,
                    text,
                    "has a year of two digits; give the first of the hundred years that it can be in, as with "
                            + options.advice(ReadOptions.YEARS_FROM, "1950")
                            + (meanings.size() > 1 ? ", and its order with " + advice(meanings) : ""));
        }
        return settle(cell, text, date.get().readings());
    }

    /** The one meaning that {@code text} has in its column. */
    String settle(int cell, String text, Readings readings) {
        Map<Convention, String> meanings = meanings(cell, readings);
        if (meanings.size() > 1 && Convention.POINT.isIn(open[cell]) && text.contains(".") && pointIsStandard()) {
            open[cell] = Convention.POINT.bit();
            meanings = readings.under(open[cell]);
        }
        if (meanings.size() > 1) {
            throw unsettled(
                    cell,
                    text,
                    "can be %s, and no other value of the column tells; say which with %s"
                            .formatted(String.join(" or ", meanings.values()), advice(meanings)));
        }
        if (meanings.isEmpty()) {
            throw contrary(cell, text, readings);
        }
        open[cell] &= readings.conventions();
        return meanings.values().iterator().next();
    }

    private Map<Convention, String> meanings(int cell, Readings readings) {
        Map<Convention, String> meanings = readings.under(open[cell]);
        while (meanings.size() > 1 && !sawAll) {
            int before = open[cell];
            ahead = ahead == null ? file.recordsAhead() : ahead;
            while (open[cell] == before && !sawAll) {
                sawAll = !ahead.next();
                for (int other = 0; other < open.length && !sawAll; other++) {
                    learn(ahead.record(), other);
                }
            }
            meanings = readings.under(open[cell]);
        }
        return meanings;
    }

    private void learn(CsvRecord record, int cell) {
        if (Integer.bitCount(open[cell]) < 2 || record.isEmpty(cell)) {
            return;
        }
        int shown;
        if (!Convention.POINT.isIn(open[cell])) {
            shown = time.read(record.text(), record.start(cell), record.end(cell))
                    ? Convention.OF_DATES
                    : SpelledDate.of(record.get(cell), options.yearsFrom.orElse(SOME_CENTURY))
                            .map(date -> date.readings().conventions())
                            .orElse(0);
        } else if (number.read(record.text(), record.start(cell), record.end(cell))) {
            shown = number.conventions();
        } else {
            shown = SpelledNumber.of(record.get(cell))
                    .map(spelled -> spelled.readings().conventions())
                    .orElse(0);
        }
        open[cell] &= (open[cell] & shown) == 0 ? open[cell] : shown;
    }

    /** Where the comma is the decimal mark, cells are separated by something else. */
    private boolean pointIsStandard() {
        return records.scanner().separator() == ','
                && IntStream.of(open).noneMatch(set -> set == Convention.COMMA.bit());
    }

    private ForebayException contrary(int cell, String text, Readings readings) {
        Convention own = readings.under(-1).keySet().iterator().next();
        boolean isNumber = own.isIn(Convention.OF_NUMBERS);
        String option = isNumber ? ReadOptions.DECIMAL : ReadOptions.DATE_ORDER;
        Optional<Convention> given = isNumber ? options.decimal : options.dateOrder;
        if (given.isPresent()) {
            return new ForebayException(
                    ErrorCode.INVALID_ROW,
                    "%s does not agree with %s"
                            .formatted(
                                    Values.describe(text),
                                    options.advice(
                                            option, Names.fold(given.get().name()))));
        }
        List<String> choices = new ArrayList<>();
        for (Convention choice : Convention.values()) {
            if (choice == own || choice.isIn(open[cell])) {
                choices.add(Names.fold(choice.name()));
            }
        }
        return unsettled(
                cell,
                text,
                "has another %s than other values of the column; say which is right with %s"
                        .formatted(
                                isNumber ? "decimal mark" : "order of day and month",
                                options.advice(option, choices.toArray(String[]::new))));
    }

    private String advice(Map<Convention, String> meanings) {
        return options.advice(
                meanings.containsKey(Convention.POINT) ? ReadOptions.DECIMAL : ReadOptions.DATE_ORDER,
                meanings.keySet().stream()
                        .map(choice -> Names.fold(choice.name()))
                        .toArray(String[]::new));
    }

    private ForebayException unsettled(int cell, String text, String reason) {
        String column = records.header().get(cell);
        return Refusals.invalidFile(
                "%s, line %d, column '%s'"
                        .formatted(file.name(), records.record().line(), column),
                Values.describe(text) + " " + reason
                        + (isNewTable ? ", or keep it as it is with " + options.advice(ReadOptions.TEXT, column) : ""));
    }
}
