package dev.forebay.tableserver.resolve;

import dev.forebay.model.batch.ByteRun;
import dev.forebay.model.batch.CellValues;
import dev.forebay.model.batch.Cells;
import dev.forebay.model.batch.ColumnView;
import dev.forebay.model.batch.Layout;
import dev.forebay.model.batch.OmittedColumns;
import dev.forebay.model.batch.Rows;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.merge.MergeRule;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.ColumnType;
import dev.forebay.model.table.GeneratedColumns;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.table.WideOptions;
import dev.forebay.tableserver.index.KeyedShape;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Merges a write into a wide table's row: each stream in its own order, and each aggregate in any. */
public final class ColumnMerge {
    private static final int NO_ORDERING = -1;
    private static final int TABLE_ORDERING = -2;
    private static final Cells NO_ROW = new Cells(new byte[0]);

    private final KeyedShape shape;
    private final List<Column> columns;
    private final Consumer<ForebayException> onOverflow;
    private final ByteRun merged = new ByteRun();

    /** For each column, the place of the one that orders it. */
    private final int[] orderedBy;

    /** For each column, the one with which it is written: itself, or an input if it is generated. */
    private final List<Column> leaders;

    private final WideOptions.@Nullable Aggregate[] aggregates;

    /** @param onOverflow is told of a sum that its type cannot hold. If it returns, the sum stays at the type's limit. */
    ColumnMerge(KeyedShape shape, Consumer<ForebayException> onOverflow) {
        this.shape = shape;
        this.onOverflow = onOverflow;
        TableDefinition table = shape.table();
        WideOptions wide = table.options().wide().orElseThrow();
        columns = table.columns();
        orderedBy = new int[columns.size()];
        Arrays.fill(orderedBy, TABLE_ORDERING);
        for (WideOptions.Share share : wide.streams()) {
            int ordering =
                    share.ordering().map(table::column).map(table::indexOf).orElse(NO_ORDERING);
            share.columns().forEach(name -> orderedBy[table.indexOf(table.column(name))] = ordering);
        }
        leaders = columns.stream()
                .map(column -> column.isGenerated()
                        ? GeneratedColumns.mergedInputsOf(table, column).stream()
                                .findFirst()
                                .orElse(column)
                        : column)
                .toList();
        Arrays.setAll(orderedBy, cell -> orderedBy[table.indexOf(leaders.get(cell))]);
        aggregates = columns.stream()
                .map(column -> wide.aggregateOf(column).orElse(null))
                .toArray(WideOptions.Aggregate[]::new);
    }

    /** Refuses a row that writes a stream's column without its ordering value. A whole row may leave a stream all NULL. */
    public static void checkStreams(TableDefinition table, ColumnView[] batch, long rowsBefore) {
        ColumnView deleted = batch[table.columns().size()];
        ColumnView marks = batch[table.columns().size() + 1];
        for (WideOptions.Share share : table.options().wide().orElseThrow().streams()) {
            Column ordering = share.ordering().map(table::column).orElse(null);
            if (ordering == null || batch[table.indexOf(ordering)].nulls() == 0) {
                continue;
            }
            ColumnView orderingValues = batch[table.indexOf(ordering)];
            Rows unordered =
                    Rows.range(0, deleted.rows()).filter(row -> orderingValues.isNull(row) && !deleted.getBoolean(row));
            for (String name : share.columns()) {
                Column column = table.column(name);
                ColumnView values = batch[table.indexOf(column)];
                Rows refused = unordered.filter(row -> OmittedColumns.isWritten(marks, row, column)
                        && !(values.isNull(row) && OmittedColumns.isWritten(marks, row, ordering)));
                if (refused.count() > 0) {
                    throw new ForebayException(
                            ErrorCode.INVALID_ROW,
                            "Table %s, row %d, column '%s': the value is missing or NULL, and it orders stream '%s', whose column '%s' is written"
                                    .formatted(
                                            table.name(),
                                            rowsBefore + refused.get(0) + 1,
                                            ordering.name(),
                                            share.stream(),
                                            name));
                }
            }
        }
    }

    /** @param isLate by the table's own ordering column, which orders the columns of no stream */
    Cells merge(@Nullable Cells before, Cells write, ColumnView marks, int row, boolean isLate) {
        Cells old = before == null ? NO_ROW : before;
        merged.clear();
        for (int cell = 0; cell < orderedBy.length; cell++) {
            WideOptions.Aggregate aggregate = aggregates[cell];
            boolean written = OmittedColumns.isWritten(marks, row, leaders.get(cell));
            if (before == null && columns.get(cell).isGenerated()) {
                // Inputs that are not written are NULL in a new row, as in the write.
                write.copy(cell, merged);
            } else if (aggregate != null && written && !write.isNull(cell) && !old.isNull(cell)) {
                aggregate(aggregate, cell, old, write);
            } else if (aggregate != null) {
                (written && !write.isNull(cell) ? write : old).copy(cell, merged);
            } else {
                (written && wins(orderedBy[cell], old, write, isLate) ? write : old).copy(cell, merged);
            }
        }
        return new Cells(merged.take());
    }

    private boolean wins(int ordering, Cells old, Cells write, boolean isLate) {
        if (ordering < 0) {
            return ordering == NO_ORDERING || !isLate;
        }
        return !write.isNull(ordering) && MergeRule.laterWins(write.compare(ordering, kindOf(ordering), old));
    }

    private void aggregate(WideOptions.Aggregate function, int cell, Cells old, Cells write) {
        Layout.Kind kind = kindOf(cell);
        if (function != WideOptions.Aggregate.SUM) {
            boolean isGreater = write.compare(cell, kind, old) > 0;
            (isGreater == (function == WideOptions.Aggregate.MAX) ? write : old).copy(cell, merged);
            return;
        }
        switch (kind) {
            case FLOAT32 ->
                CellValues.add(ColumnType.Scalar.FLOAT, (float) (old.getDouble(cell) + write.getDouble(cell)), merged);
            case FLOAT64 -> CellValues.addDouble(old.getDouble(cell) + write.getDouble(cell), merged);
            case DECIMAL -> {
                int digits = ((ColumnType.Decimal) columns.get(cell).type()).precision();
                BigInteger most = BigInteger.TEN.pow(digits).subtract(BigInteger.ONE);
                CellValues.addUnscaled(sum(cell, old, write, most.negate(), most), merged);
            }
            default -> addIntegers(cell, old, write, kind.widthBytes());
        }
    }

    private void addIntegers(int cell, Cells old, Cells write, int widthBytes) {
        long most = Long.MAX_VALUE >>> (Long.SIZE - Byte.SIZE * widthBytes);
        long first = old.getLong(cell);
        long second = write.getLong(cell);
        boolean fits = second >= 0 ? first <= most - second : first >= ~most - second;
        long sum = fits
                ? first + second
                : sum(cell, old, write, BigInteger.valueOf(~most), BigInteger.valueOf(most))
                        .longValue();
        CellValues.addLong(sum, widthBytes, merged);
    }

    private BigInteger sum(int cell, Cells old, Cells write, BigInteger least, BigInteger most) {
        BigInteger sum = old.getUnscaled(cell).add(write.getUnscaled(cell));
        BigInteger kept = sum.max(least).min(most);
        if (!kept.equals(sum)) {
            Column column = columns.get(cell);
            onOverflow.accept(new ForebayException(
                    ErrorCode.INVALID_ROW,
                    "Table %s, column '%s': the sum for key %s does not fit %s; widen the column"
                            .formatted(shape.table().name(), column.name(), shape.describeKey(old), column.type())));
        }
        return kept;
    }

    private Layout.Kind kindOf(int cell) {
        return shape.layouts().get(cell).kind();
    }
}
