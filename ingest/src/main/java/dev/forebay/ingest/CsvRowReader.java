package dev.forebay.ingest;

import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.ColumnType;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.value.Values;

/** Reads the records of a CSV or TSV file into a table's columns. */
final class CsvRowReader implements TextBatches.RowReader {
    private final TableDefinition table;
    private final CsvRecords records;
    private final int[] slots;
    private final int opSlot;
    private final byte[] mark;

    CsvRowReader(TableDefinition table, CsvRecords records) {
        this.table = table;
        this.records = records;
        FieldMatcher matcher = new FieldMatcher(table);
        if (!records.header().isEmpty() && records.header().stream().noneMatch(matcher::knows)) {
            throw records.refusal("the file needs a header that names columns of table %s, but this line holds %s"
                    .formatted(table.name(), Values.describe(String.join(", ", records.header()))));
        }
        slots = matcher.slots(records.header(), records.headerPlace());
        opSlot = matcher.opSlot();
        mark = matcher.markOf(slots);
    }

    @Override
    public boolean read(RowCells batch, int row) {
        if (!records.next()) {
            return false;
        }
        if (table.isWide()) {
            batch.setMark(row, mark);
        }
        CsvRecord record = records.record();
        for (int cell = 0; cell < slots.length; cell++) {
            if (slots[cell] == FieldMatcher.IGNORED || record.isBlank(cell)) {
                continue;
            }
            try {
                if (slots[cell] != opSlot) {
                    write(batch.cell(slots[cell]), row, record, cell);
                } else if (!record.isEmpty(cell)) {
                    batch.setOperation(row, record.get(cell));
                }
            } catch (ForebayException misfit) {
                throw Refusals.at(
                        table, "line " + record.line(), records.header().get(cell), misfit);
            }
        }
        return true;
    }

    private static void write(CellWriter writer, int row, CsvRecord record, int cell) {
        ColumnType type = writer.type();
        boolean mayBeAValue = type == ColumnType.Scalar.VARCHAR
                || type == ColumnType.Scalar.BLOB
                || (type == ColumnType.Scalar.JSON && !record.isEmpty(cell));
        if (mayBeAValue || !record.marksNull(cell)) {
            writer.write(row, record.text(), record.start(cell), record.end(cell));
        }
    }
}
