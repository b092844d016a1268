package dev.forebay.tableserver.generate;

import static java.util.Objects.requireNonNull;

import dev.forebay.model.batch.ArrowSchemas;
import dev.forebay.model.batch.ColumnView;
import dev.forebay.model.batch.OmittedColumns;
import dev.forebay.model.batch.RowRules;
import dev.forebay.model.batch.Rows;
import dev.forebay.model.batch.ValueChecks;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.Formula;
import dev.forebay.model.table.GeneratedColumns;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.value.Values;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.FieldVector;

/** A batch with its generated columns computed, whatever its writer gave for them. It shares the other columns. */
public final class CompletedRows implements AutoCloseable {
    private final TableDefinition table;
    private final ColumnView[] given;
    private final ColumnView[] columns;
    private final ColumnView deleted;
    private final long rowsBefore;
    private final ExpressionEngine engine;
    private final BufferAllocator allocator;
    private final List<Runnable> releases = new ArrayList<>();

    /**
     * @param given in the layout of a write, and past {@link RowRules#check}
     * @param rowsBefore how many rows of the same write came earlier
     */
    public CompletedRows(
            TableDefinition table,
            ColumnView[] given,
            long rowsBefore,
            ExpressionEngine engine,
            BufferAllocator allocator) {
        this.table = table;
        this.given = given;
        this.rowsBefore = rowsBefore;
        this.engine = engine;
        this.allocator = allocator;
        columns = given.clone();
        deleted = given[table.columns().size()];
    }

    /** Gives the batch, which is valid until this is closed. Call it once. */
    public ColumnView[] compute(long maxRowBytes) {
        List<Column> forDuckDb = new ArrayList<>();
        for (Column column : GeneratedColumns.of(table)) {
            if (table.isWide()) {
                checkInputsComeTogether(column);
            }
            if (!Collections.disjoint(forDuckDb, GeneratedColumns.inputsOf(table, column))) {
                query(forDuckDb);
                forDuckDb.clear();
            }
            Formula formula = requireNonNull(column.expression()).formula();
            if (formula == null) {
                forDuckDb.add(column);
            } else {
                calculate(column, formula);
            }
        }
        query(forDuckDb);
        RowRules.checkGenerated(table, columns, rowsBefore, maxRowBytes);
        return columns;
    }

    /** For the rows of an update, which bring their old generated values. */
    public void checkRowsStayThemselves() {
        for (Column column : table.isKeyed() ? GeneratedColumns.of(table) : List.<Column>of()) {
            boolean inKey = table.primaryKey().contains(column);
            ColumnView before = given[table.indexOf(column)];
            ColumnView after = columns[table.indexOf(column)];
            int rows = GeneratedColumns.namesDeletedRow(table, column) ? before.rows() : 0;
            for (int row = 0; row < rows; row++) {
                int order = before.isNull(row) ? 0 : after.compare(row, before, row);
                if (order < 0 || (order > 0 && inKey)) {
                    throw refusal(
                            row,
                            column,
                            "an UPDATE cannot %s column, as it would from %s to %s"
                                    .formatted(
                                            inKey ? "change a key" : "lower the ordering",
                                            Values.describe(before.value(row).toValue(column.type())),
                                            Values.describe(after.value(row).toValue(column.type()))));
                }
            }
        }
    }

    @Override
    public void close() {
        releases.forEach(Runnable::run);
        releases.clear();
    }

    private void calculate(Column column, Formula formula) {
        int place = table.indexOf(column);
        Column source = GeneratedColumns.inputsOf(table, column).get(0);
        ColumnView input = columns[table.indexOf(source)];
        boolean keepsOwn = GeneratedColumns.namesDeletedRow(table, column);
        FieldVector vector = ArrowSchemas.field(column.name(), column.type()).createVector(allocator);
        releases.add(vector::close);
        FormulaColumn target = new FormulaColumn(formula, vector, input.rows());
        for (int row = 0; row < input.rows(); row++) {
            try {
                if (keepsOwn && deleted.getBoolean(row) && !given[place].isNull(row)) {
                    target.copy(given[place], row);
                } else {
                    target.compute(input, row);
                }
            } catch (ArithmeticException outOfRange) {
                throw refusal(
                        row,
                        column,
                        "%s is out of range where '%s' is %s"
                                .formatted(
                                        requireNonNull(column.expression()).sql(),
                                        source.name(),
                                        Values.describe(input.value(row).toValue(source.type()))));
            }
        }
        vector.setValueCount(input.rows());
        columns[place] = ColumnView.of(vector);
    }

    private void query(List<Column> wanted) {
        if (wanted.isEmpty() || deleted.rows() == 0) {
            return;
        }
        ExpressionQuery query = new ExpressionQuery(table, wanted, columns, engine, allocator);
        try {
            ArrowBuf packed = query.run(Rows.range(0, deleted.rows()));
            releases.add(packed::close);
            ColumnView[] results = query.view(packed);
            for (int nth = 0; nth < results.length; nth++) {
                Column column = wanted.get(nth);
                // At once, since a formula that reads it counts on its range.
                ValueChecks.Misfit misfit =
                        ValueChecks.firstMisfit(results[nth], column.type(), Rows.range(0, deleted.rows()));
                if (misfit != null) {
                    throw refusal(misfit.row(), column, misfit.reason());
                }
                columns[table.indexOf(column)] = results[nth];
            }
        } catch (ExpressionQuery.BadValue failure) {
            wanted.forEach(column -> refuseFirstBadRow(column, Rows.range(0, deleted.rows())));
            throw new ForebayException(
                    ErrorCode.LIMIT_EXCEEDED,
                    "The generated columns of table %s cannot be computed for a batch of this size: %s"
                            .formatted(table.name(), failure.getMessage()),
                    failure);
        }
    }

    /** DuckDB's error names neither the row nor the column, so the rows that fail are halved until one is left. */
    private void refuseFirstBadRow(Column column, Rows rows) {
        try {
            new ExpressionQuery(table, List.of(column), columns, engine, allocator)
                    .run(rows)
                    .close();
        } catch (ExpressionQuery.BadValue failure) {
            if (rows.count() == 1) {
                throw refusal(
                        rows.from(),
                        column,
                        "%s fails: %s"
                                .formatted(requireNonNull(column.expression()).sql(), failure.getMessage()));
            }
            int middle = (rows.from() + rows.to()) >>> 1;
            refuseFirstBadRow(column, Rows.range(rows.from(), middle));
            refuseFirstBadRow(column, Rows.range(middle, rows.to()));
        }
    }

    private void checkInputsComeTogether(Column column) {
        List<Column> inputs = GeneratedColumns.mergedInputsOf(table, column);
        ColumnView marks = given[table.columns().size() + 1];
        for (int nth = 1; nth < inputs.size(); nth++) {
            for (int row = 0; row < marks.rows(); row++) {
                if (!deleted.getBoolean(row)
                        && OmittedColumns.isWritten(marks, row, inputs.get(0))
                                != OmittedColumns.isWritten(marks, row, inputs.get(nth))) {
                    throw refusal(
                            row,
                            column,
                            "it is generated from '%s' and '%s', so a write must hold both or neither"
                                    .formatted(
                                            inputs.get(0).name(),
                                            inputs.get(nth).name()));
                }
            }
        }
    }

    private ForebayException refusal(int row, Column column, String reason) {
        return new ForebayException(
                ErrorCode.INVALID_ROW,
                "Table %s, row %d, column '%s': %s"
                        .formatted(table.name(), rowsBefore + row + 1, column.name(), reason));
    }
}
