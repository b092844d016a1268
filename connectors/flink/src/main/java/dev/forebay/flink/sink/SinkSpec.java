package dev.forebay.flink.sink;

import dev.forebay.flink.table.RateLimit;
import dev.forebay.flink.table.TableLink;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.WideOptions;
import java.io.Serializable;
import java.util.List;
import java.util.Optional;
import org.apache.flink.table.types.logical.RowType;

/**
 * What every writer of one sink needs.
 *
 * @param written the names of the fields that the statement gives. Flink puts NULL into the others.
 */
record SinkSpec(TableLink table, RowType rowType, List<String> written, RateLimit rateLimit) implements Serializable {
    void checkTakesUpdates() {
        refuseSums(
                "the query updates its rows, and each version of one would be added. Insert the amounts themselves, or write the total to a column with no aggregate");
    }

    void refuseSums(String reason) {
        for (String name : written) {
            Optional<WideOptions.Aggregate> aggregate =
                    table.definition().options().wide().flatMap(wide -> wide.aggregateOf(table.column(name)));
            if (aggregate.equals(Optional.of(WideOptions.Aggregate.SUM))) {
                throw new ForebayException(
                        ErrorCode.UNSUPPORTED,
                        "Column '%s' of %s is a sum, which would count twice: %s".formatted(name, table, reason));
            }
        }
    }
}
