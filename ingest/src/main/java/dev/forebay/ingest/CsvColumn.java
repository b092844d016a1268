package dev.forebay.ingest;

import dev.forebay.ingest.spelling.PlainNumber;
import dev.forebay.ingest.spelling.PlainTime;
import dev.forebay.ingest.spelling.SpelledDate;
import dev.forebay.ingest.spelling.SpelledNumber;
import dev.forebay.ingest.spelling.TruthWord;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.ColumnType;
import dev.forebay.model.value.Times;
import dev.forebay.model.value.Values;
import java.util.Optional;

/**
 * Writes one cell of each row of CSV to its column. The spellings of programs go from the file's bytes to the vector with
 * no object. Others are put into the standard spelling, which {@link Values#coerce} reads or refuses.
 */
abstract class CsvColumn {
    final int cell;
    final CellWriter writer;

    private CsvColumn(int cell, CellWriter writer) {
        this.cell = cell;
        this.writer = writer;
    }

    static CsvColumn of(int cell, CellWriter writer, ColumnHabits habits) {
        if (!(writer.type() instanceof ColumnType.Scalar scalar)) {
            return writer.type().isNested() ? new Others(cell, writer) : new Numbers(cell, writer, habits);
        }
        return switch (scalar) {
            case VARCHAR -> new Text(cell, writer);
            case TINYINT, SMALLINT, INTEGER, BIGINT, FLOAT, DOUBLE -> new Numbers(cell, writer, habits);
            case DATE, TIMESTAMP, TIMESTAMPTZ -> new Dates(cell, writer, habits);
            case BOOLEAN, TIME, JSON, BLOB, UUID -> new Others(cell, writer);
        };
    }

    /** For a cell that is not blank. */
    abstract void write(int row, CsvRecord record);

    /** A refusal must quote what the file has. */
    void writeAs(int row, String text, String standard) {
        try {
            writer.write(row, standard);
        } catch (ForebayException misfit) {
            throw standard.equals(text)
                    ? misfit
                    : new ForebayException(
                            misfit.code(), Values.describe(text) + ", read as " + misfit.getMessage(), misfit);
        }
    }

    private static final class Text extends CsvColumn {
        Text(int cell, CellWriter writer) {
            super(cell, writer);
        }

        @Override
        void write(int row, CsvRecord record) {
            writer.writeUtf8(row, record.text(), record.start(cell), record.end(cell));
        }
    }

    private static final class Numbers extends CsvColumn {
        private final PlainNumber number = new PlainNumber();
        private final ColumnHabits habits;
        private String currency = "";

        Numbers(int cell, CellWriter writer, ColumnHabits habits) {
            super(cell, writer);
            this.habits = habits;
            habits.expectNumbers(cell);
        }

        @Override
        void write(int row, CsvRecord record) {
            boolean plain = number.read(record.text(), record.start(cell), record.end(cell))
                    && habits.readsAsWritten(cell, number);
            if (!(plain && writer.writeNumber(row, number)) && !record.marksNull(cell)) {
                String text = record.get(cell);
                writeAs(row, text, plain ? text.replace(',', '.') : standard(text));
            }
        }

        private String standard(String text) {
            Optional<SpelledNumber> spelled = SpelledNumber.of(text);
            if (spelled.isEmpty()) {
                return text;
            }
            String sign = spelled.get().currency();
            currency = currency.isEmpty() ? sign : currency;
            if (!sign.isEmpty() && !sign.equals(currency)) {
                throw new ForebayException(
                        ErrorCode.INVALID_ROW,
                        "%s is not in %s, as earlier values are".formatted(Values.describe(text), currency));
            }
            return habits.settle(cell, text, spelled.get().readings());
        }
    }

    private static final class Dates extends CsvColumn {
        private final PlainTime time = new PlainTime();
        private final ColumnHabits habits;
        private final boolean inDays;

        Dates(int cell, CellWriter writer, ColumnHabits habits) {
            super(cell, writer);
            this.habits = habits;
            inDays = writer.type() == ColumnType.Scalar.DATE;
            habits.expectDates(cell);
        }

        @Override
        void write(int row, CsvRecord record) {
            if (time.read(record.text(), record.start(cell), record.end(cell)) && !(inDays && time.hasTime())) {
                writer.writeTime(row, inDays ? time.micros() / Times.MICROS_PER_DAY : time.micros());
            } else if (!record.marksNull(cell)) {
                String text = record.get(cell);
                writeAs(row, text, habits.date(cell, text));
            }
        }
    }

    private static final class Others extends CsvColumn {
        Others(int cell, CellWriter writer) {
            super(cell, writer);
        }

        @Override
        void write(int row, CsvRecord record) {
            ColumnType type = writer.type();
            boolean mayBeAValue =
                    type == ColumnType.Scalar.BLOB || (type == ColumnType.Scalar.JSON && !record.isEmpty(cell));
            if (!mayBeAValue && record.marksNull(cell)) {
                return;
            }
            String text = record.get(cell);
            if (type == ColumnType.Scalar.BOOLEAN) {
                writer.write(
                        row, TruthWord.of(text).<Object>map(TruthWord::value).orElse(text));
            } else {
                writeAs(row, text, type == ColumnType.Scalar.TIME ? SpelledDate.standardTime(text) : text);
            }
        }
    }
}
