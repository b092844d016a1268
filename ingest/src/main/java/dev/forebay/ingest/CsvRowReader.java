package dev.forebay.ingest;

import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.value.Values;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Reads the records of a CSV or TSV file into a table's columns. */
final class CsvRowReader implements TextBatches.RowReader {
    private final TableDefinition table;
    private final CsvRecords records;
    private final CsvRecord record;
    private final ColumnHabits habits;
    private final BadRows badRows;
    private final RequiredValues required;
    private final Supplier<String> place;
    private final int[] slots;
    private final int opCell;
    private final byte[] mark;
    private CsvColumn @Nullable [] columns;

    CsvRowReader(TableDefinition table, CsvRecords records, ColumnHabits habits, BadRows badRows) {
        this.table = table;
        this.records = records;
        this.habits = habits;
        this.badRows = badRows;
        record = records.record();
        place = () -> "line " + records.record().line();
        FieldMatcher matcher = new FieldMatcher(table);
        HeaderNames names = new HeaderNames(table, matcher);
        if (!records.header().isEmpty() && records.header().stream().noneMatch(names::knows)) {
            throw records.refusal("the file needs a header that names columns of table %s, but this line holds %s"
                    .formatted(table.name(), Values.describe(String.join(", ", records.header()))));
        }
        int[] found = matcher.slots(names.resolve(records.header()), records.headerPlace());
        slots = found;
        opCell = IntStream.of(found).boxed().toList().indexOf(matcher.opSlot());
        mark = matcher.markOf(found);
        required = new RequiredValues(table, slot -> IntStream.of(found).anyMatch(given -> given == slot));
    }

    @Override
    public boolean read(RowCells batch, int row) {
        if (!records.next()) {
            return false;
        }
        if (table.isWide()) {
            batch.setMark(row, mark);
        }
        try {
            writeCells(batch, row);
            required.check(batch.root(), row, place);
        } catch (RefusedCell refusal) {
            badRows.drop(row, refusal, record.line(), 0, records.scanner().source());
        }
        return true;
    }

    @Override
    public long bytesRead() {
        return records.scanner().bytesRead();
    }

    private void writeCells(RowCells batch, int row) {
        columns = columns == null ? columnsOf(batch) : columns;
        int cell = opCell;
        try {
            if (cell >= 0 && !record.isEmpty(cell)) {
                batch.setOperation(row, record.get(cell));
            }
            for (CsvColumn column : columns) {
                cell = column.cell;
                if (!record.isBlank(cell)) {
                    column.write(row, record);
                }
            }
        } catch (ForebayException misfit) {
            throw misfit.code() == ErrorCode.INVALID_FILE
                    ? misfit
                    : Refusals.at(table, place.get(), records.header().get(cell), misfit);
        }
    }

    private CsvColumn[] columnsOf(RowCells batch) {
        return IntStream.range(0, slots.length)
                .filter(cell -> slots[cell] != FieldMatcher.IGNORED && cell != opCell)
                .mapToObj(cell -> CsvColumn.of(cell, batch.cell(slots[cell]), habits))
                .toArray(CsvColumn[]::new);
    }
}
