package dev.forebay.cli.demo;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.forebay.client.ForebayClient;
import dev.forebay.client.TableWriter;
import dev.forebay.model.batch.ArrowSchemas;
import java.util.List;
import java.util.SplittableRandom;
import org.apache.arrow.vector.BigIntVector;
import org.apache.arrow.vector.BitVector;
import org.apache.arrow.vector.DecimalVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.VectorSchemaRoot;

/** Makes up changes to orders, writes them, and keeps the book of what they must add up to. */
final class OrderStream implements AutoCloseable {
    static final String TABLE = "orders";
    static final String DEFINITION = """
            CREATE TABLE orders (id BIGINT PRIMARY KEY, status VARCHAR, amount DECIMAL(12,2), version BIGINT)
              WITH ('ordering' = 'version')""";

    private static final int BATCH_ROWS = 8192;
    private static final int ONE_IN_TWENTY = 20;
    private static final List<byte[]> STATUS_BYTES =
            OrderBook.STATUSES.stream().map(status -> status.getBytes(UTF_8)).toList();

    private final SplittableRandom random = new SplittableRandom(1);
    private final OrderBook book = new OrderBook();
    private final TableWriter writer;
    private final VectorSchemaRoot batch;
    private long changes;

    OrderStream(ForebayClient client) {
        writer = client.writer(TABLE);
        batch = VectorSchemaRoot.create(ArrowSchemas.forWrite(writer.table()), client.allocator());
    }

    /** Returns once they are all durable. One in twenty is a delete, and one in twenty arrives late. */
    void write(int count) {
        for (int left = count; left > 0; left -= BATCH_ROWS) {
            fill(Math.min(left, BATCH_ROWS));
            writer.write(batch);
        }
        writer.flush();
    }

    long changes() {
        return changes;
    }

    OrderBook book() {
        return book;
    }

    @Override
    public void close() {
        batch.close();
        writer.close();
    }

    private void fill(int rows) {
        batch.getFieldVectors().forEach(FieldVector::reset);
        for (int row = 0; row < rows; row++) {
            int id = random.nextInt(OrderBook.ORDERS);
            long lateness = random.nextInt(ONE_IN_TWENTY) == 0 ? random.nextLong(changes + 1) : 0;
            long version = changes++ - lateness;
            boolean delete = random.nextInt(ONE_IN_TWENTY) == 0;
            int status = delete ? OrderBook.DELETED : random.nextInt(STATUS_BYTES.size());
            long cents = random.nextLong(100, 20_000);
            book.apply(id, version, status, cents);
            ((BigIntVector) batch.getVector(0)).setSafe(row, id);
            if (!delete) {
                ((VarCharVector) batch.getVector(1)).setSafe(row, STATUS_BYTES.get(status));
                ((DecimalVector) batch.getVector(2)).setSafe(row, cents);
            }
            ((BigIntVector) batch.getVector(3)).setSafe(row, version);
            ((BitVector) batch.getVector(4)).setSafe(row, delete ? 1 : 0);
        }
        batch.setRowCount(rows);
    }
}
