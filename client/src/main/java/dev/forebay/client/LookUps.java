package dev.forebay.client;

import dev.forebay.client.wire.Request;
import dev.forebay.model.batch.PlacedRows;
import dev.forebay.model.service.Cancellation;
import dev.forebay.model.table.TableName;
import dev.forebay.model.value.KeyPrefix;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Reads rows by their keys. */
final class LookUps {
    private final Connection connection;

    LookUps(Connection connection) {
        this.connection = connection;
    }

    Result one(String table, @Nullable Object[] key) {
        return open(table, target -> new Request.Get(target, Arrays.asList(key)));
    }

    Result many(String table, List<? extends List<?>> keys) {
        List<List<Object>> lists = keys.stream()
                .map(key -> Collections.<Object>unmodifiableList(key))
                .toList();
        return open(table, target -> new Request.GetAll(target, lists));
    }

    Result withPrefix(String table, KeyPrefix prefix) {
        return open(table, target -> new Request.WithPrefix(target, prefix));
    }

    List<Optional<Row>> rowsOf(String table, List<? extends List<?>> keys) {
        List<Optional<Row>> rows = new ArrayList<>(Collections.nCopies(keys.size(), Optional.empty()));
        try (Result found = many(table, keys)) {
            PlacedRows placed = new PlacedRows(found.batch());
            while (found.next()) {
                List<Row> some = Row.listOf(placed.rows());
                for (int row = 0; row < some.size(); row++) {
                    rows.set(placed.placeOf(row), Optional.of(some.get(row)));
                }
            }
        }
        return rows;
    }

    private Result open(String table, Function<Request.Target, Request> request) {
        TableName name = TableName.parse(table);
        return Result.open(connection, request.apply(Request.Target.named(name)), name, new Cancellation());
    }
}
