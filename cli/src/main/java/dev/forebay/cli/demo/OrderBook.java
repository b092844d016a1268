package dev.forebay.cli.demo;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.forebay.model.table.ChangeColumn;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.arrow.vector.BigIntVector;
import org.apache.arrow.vector.DecimalVector;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.VectorSchemaRoot;

/** What the demo's table must hold, worked out in plain arrays with none of the server's code. */
final class OrderBook {
    static final int ORDERS = 200_000;
    static final List<String> STATUSES = List.of("open", "paid", "shipped");
    static final int DELETED = -1;

    private final long[] versions = new long[ORDERS];
    private final int[] statuses = new int[ORDERS];
    private final long[] cents = new long[ORDERS];

    OrderBook() {
        Arrays.fill(versions, Long.MIN_VALUE);
        Arrays.fill(statuses, DELETED);
    }

    /** {@code status} is an index of {@link #STATUSES}, or {@link #DELETED}. */
    void apply(int id, long version, int status, long amountCents) {
        if (version >= versions[id]) {
            versions[id] = version;
            statuses[id] = status;
            cents[id] = status == DELETED ? 0 : amountCents;
        }
    }

    /** Applies a batch of the incremental view. */
    void apply(VectorSchemaRoot changes) {
        BigIntVector ids = (BigIntVector) changes.getVector("id");
        BigIntVector changeVersions = (BigIntVector) changes.getVector("version");
        VarCharVector changeStatuses = (VarCharVector) changes.getVector("status");
        DecimalVector amounts = (DecimalVector) changes.getVector("amount");
        VarCharVector operations = (VarCharVector) changes.getVector("_op");
        for (int row = 0; row < changes.getRowCount(); row++) {
            boolean delete = new String(operations.get(row), UTF_8).equals(ChangeColumn.DELETE);
            apply(
                    Math.toIntExact(ids.get(row)),
                    changeVersions.get(row),
                    delete ? DELETED : STATUSES.indexOf(new String(changeStatuses.get(row), UTF_8)),
                    delete ? 0 : amounts.getDataBuffer().getLong((long) row * DecimalVector.TYPE_WIDTH));
        }
    }

    /** For each status in use: its name, the count of its orders and the sum of their amounts. */
    List<List<Object>> totals() {
        return IntStream.range(0, STATUSES.size())
                .mapToObj(status -> {
                    long[] amounts = IntStream.range(0, ORDERS)
                            .filter(id -> statuses[id] == status)
                            .mapToLong(id -> cents[id])
                            .toArray();
                    BigDecimal sum = BigDecimal.valueOf(LongStream.of(amounts).sum(), 2);
                    return List.<Object>of(STATUSES.get(status), (long) amounts.length, sum);
                })
                .filter(total -> !total.get(1).equals(0L))
                .toList();
    }

    boolean matches(OrderBook other) {
        return Arrays.equals(versions, other.versions)
                && Arrays.equals(statuses, other.statuses)
                && Arrays.equals(cents, other.cents);
    }
}
