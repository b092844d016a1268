package dev.forebay.ingest;

import dev.forebay.ingest.spelling.Convention;
import dev.forebay.ingest.spelling.PlainNumber;
import dev.forebay.ingest.spelling.PlainTime;
import dev.forebay.ingest.spelling.SpelledDate;
import dev.forebay.ingest.spelling.SpelledNumber;
import dev.forebay.ingest.spelling.TruthWord;
import dev.forebay.model.table.ColumnType;
import dev.forebay.model.table.Names;
import dev.forebay.model.value.Values;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Finds the type of one column of CSV, however its values are spelled. It leaves to the reader which of two meanings a
 * value has, but keeps a guess for each decimal mark, since 1.234 is whole under one of them.
 */
final class CellGuess {
    private final String column;
    private final int yearsFrom;
    private final PlainNumber number = new PlainNumber();
    private final PlainTime time = new PlainTime();
    private final ScalarGuess withPoint = new ScalarGuess();
    private final ScalarGuess withComma = new ScalarGuess();
    private final Set<TruthWord> words = new HashSet<>();
    private int marks;
    private boolean isText;
    private long values;
    private long codeLike;
    private boolean hasPlus;
    /** Negative once any value was. */
    private long signs;

    private long textLine;
    private @Nullable String firstText;

    CellGuess(String column, ReadOptions options) {
        this.column = column;
        yearsFrom = options.yearsFrom.orElse(ColumnHabits.SOME_CENTURY);
        marks = options.decimal.map(Convention::bit).orElse(Convention.OF_NUMBERS);
        isText = options.textColumns.stream().map(Names::fold).anyMatch(Names.fold(column)::equals);
    }

    boolean isText() {
        return isText;
    }

    /** For a cell that is not empty. */
    void add(CsvRecord record, int cell) {
        byte[] text = record.text();
        int start = record.start(cell);
        int end = record.end(cell);
        if (time.read(text, start, end)) {
            add(
                    time.hasOffset()
                            ? ColumnType.Scalar.TIMESTAMPTZ
                            : time.hasTime() ? ColumnType.Scalar.TIMESTAMP : ColumnType.Scalar.DATE);
        } else if (!(number.read(text, start, end) && addPlainNumber()) && !addSpelled(record.get(cell))) {
            isText = true;
            textLine = record.line();
            firstText = Values.describe(record.get(cell));
        }
        values++;
    }

    /** Takes in the guess for the next part of the file, whose lines are further down by {@code lineShift}. */
    void addAll(CellGuess next, long lineShift) {
        if (isText) {
            return;
        }
        withPoint.addAll(next.withPoint);
        withComma.addAll(next.withComma);
        words.addAll(next.words);
        marks &= next.marks;
        values += next.values;
        codeLike += next.codeLike;
        hasPlus |= next.hasPlus;
        signs |= next.signs;
        isText = next.isText || marks == 0 || mixesPairs();
        textLine = next.textLine + lineShift;
        firstText = next.firstText;
    }

    ColumnType type() {
        ColumnType type = likeliest().type();
        boolean phoneNumbers = hasPlus && signs >= 0 && type != ColumnType.Scalar.DOUBLE;
        // A column of nothing but "N" or "F" is more likely north or female.
        boolean oneOddWord = words.size() == 1 && words.iterator().next().pair() != TruthWord.STANDARD;
        return isText || phoneNumbers || oneOddWord || codeLike == values ? ColumnType.Scalar.VARCHAR : type;
    }

    /** Names the value that made text of a column that had begun with another type. */
    Optional<String> whyText() {
        return Optional.ofNullable(firstText)
                .filter(text -> values > 2)
                .map(text -> "Column '%s' is VARCHAR, since line %d holds %s".formatted(column, textLine, text));
    }

    private boolean mixesPairs() {
        return words.stream().map(TruthWord::pair).distinct().count() > 1;
    }

    private ScalarGuess likeliest() {
        return Convention.POINT.isIn(marks) ? withPoint : withComma;
    }

    private void add(ColumnType.Scalar type) {
        withPoint.add(type);
        withComma.add(type);
    }

    private boolean addPlainNumber() {
        if (number.hasLeadingZero() || (marks & number.conventions()) == 0) {
            return false;
        }
        marks &= number.conventions();
        signs |= number.digits();
        return addUnder(Convention.POINT, withPoint) && addUnder(Convention.COMMA, withComma);
    }

    private boolean addUnder(Convention mark, ScalarGuess guess) {
        int scale = mark.isIn(number.asWritten()) ? number.scale() : 0;
        return !mark.isIn(marks)
                || guess.addNumber(number.digits(), number.wholeDigits() + number.scale() - scale, scale);
    }

    /** False if it is text. */
    private boolean addSpelled(String text) {
        Optional<TruthWord> word = TruthWord.of(text);
        if (word.isPresent()) {
            add(ColumnType.Scalar.BOOLEAN);
            return !words.add(word.get()) || !mixesPairs();
        }
        Optional<SpelledNumber> spelled = SpelledNumber.of(text);
        if (spelled.isPresent()) {
            return addNumber(spelled.get());
        }
        String standard = SpelledDate.of(text, yearsFrom)
                .flatMap(date -> date.readings().under(Convention.OF_DATES).values().stream()
                        .findFirst())
                .orElseGet(() -> text.contains(":") ? SpelledDate.standardTime(text) : text);
        withPoint.addLiteral(standard);
        withComma.addLiteral(standard);
        return !likeliest().isText();
    }

    /** A new table keeps a currency sign, as text, since no number would. */
    private boolean addNumber(SpelledNumber spelled) {
        marks &= spelled.readings().conventions();
        hasPlus |= spelled.hasPlus();
        codeLike += spelled.mayBeACode() ? 1 : 0;
        for (Convention mark : new Convention[] {Convention.POINT, Convention.COMMA}) {
            ScalarGuess guess = mark == Convention.POINT ? withPoint : withComma;
            for (String standard : spelled.readings().under(marks & mark.bit()).values()) {
                signs |= standard.startsWith("-") ? -1 : 0;
                guess.addLiteral(standard);
            }
        }
        return marks != 0 && spelled.currency().isEmpty() && !likeliest().isText();
    }
}
