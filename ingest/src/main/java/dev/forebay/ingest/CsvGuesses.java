package dev.forebay.ingest;

/** What the rows of a file of CSV, or of a part of one, show about the type of each column. */
final class CsvGuesses {
    private final CellGuess[] cells;
    private boolean onlyOperations = true;
    private long lines;

    /** Reads the records to their end. */
    CsvGuesses(CsvRecords records, ReadOptions options) {
        cells = records.header().stream()
                .map(name -> new CellGuess(name, options))
                .toArray(CellGuess[]::new);
        int op = records.header().indexOf(Inference.OP);
        long first = records.scanner().nextLine();
        while (records.next()) {
            add(records.record(), op);
        }
        lines = records.scanner().nextLine() - first;
    }

    CellGuess of(int cell) {
        return cells[cell];
    }

    /** Whether a column {@code _op}, if there is one, holds nothing else. */
    boolean hasOnlyOperations() {
        return onlyOperations;
    }

    /** Takes in the part that follows. */
    void addAll(CsvGuesses next) {
        for (int cell = 0; cell < cells.length; cell++) {
            cells[cell].addAll(next.cells[cell], lines);
        }
        onlyOperations &= next.onlyOperations;
        lines += next.lines;
    }

    private void add(CsvRecord record, int op) {
        for (int cell = 0; cell < cells.length; cell++) {
            if (!cells[cell].isText() && !record.marksNull(cell)) {
                cells[cell].add(record, cell);
            }
        }
        onlyOperations &= op < 0 || record.isEmpty(op) || Inference.OPERATIONS.contains(record.get(op));
    }
}
