package dev.forebay.ingest;

import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.TableDefinition;
import java.util.function.IntPredicate;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.arrow.vector.BitVector;
import org.apache.arrow.vector.VectorSchemaRoot;

/** Finds a NULL that the table would refuse, while the row's line is known and it can still be left out alone. */
final class RequiredValues {
    private final TableDefinition table;
    private final int[] slots;

    /** @param isGiven which columns to look at, by their places */
    RequiredValues(TableDefinition table, IntPredicate isGiven) {
        this.table = table;
        slots = IntStream.range(0, table.columns().size())
                .filter(slot -> isGiven.test(slot))
                .filter(slot -> !table.columns().get(slot).nullable()
                        && !table.columns().get(slot).isGenerated())
                .toArray();
    }

    void check(VectorSchemaRoot batch, int row, Supplier<String> place) {
        for (int slot : slots) {
            // A vector that was never written this far may not even have room for the row.
            if (row < batch.getVector(slot).getValueCapacity()
                    && !batch.getVector(slot).isNull(row)) {
                continue;
            }
            Column column = table.columns().get(slot);
            boolean inKey = table.primaryKey().contains(column);
            if (inKey || ((BitVector) batch.getVector(table.columns().size())).get(row) == 0) {
                boolean orders = table.orderingColumn().filter(column::equals).isPresent();
                String role = inKey ? "part of the key" : orders ? "the ordering column" : "NOT NULL";
                throw Refusals.at(
                        table,
                        place.get(),
                        column.name(),
                        new ForebayException(ErrorCode.INVALID_ROW, "the value is missing or NULL, and it is " + role));
            }
        }
    }
}
