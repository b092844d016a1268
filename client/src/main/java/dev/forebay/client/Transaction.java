package dev.forebay.client;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.forebay.client.wire.Frame;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.service.TransactionId;
import dev.forebay.model.service.TransactionService;
import dev.forebay.model.table.Quotas;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.table.TableId;
import dev.forebay.model.table.TableName;
import dev.forebay.model.table.TableSpec;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.jspecify.annotations.Nullable;

/**
 * Writes to any tables that become readable together, or not at all. Its calls run one at a time.
 *
 * <p>Rows are gathered into batches, so a refusal may come from a later call than the one that gave the row. After any
 * failed write the transaction is aborted, and every later call fails in the same way. Only {@link #prepare}, {@link
 * #commit} and {@link #abort} can give {@code OUTCOME_UNKNOWN}, and each can then be repeated.
 */
public final class Transaction implements AutoCloseable {
    private final TransactionCalls calls;
    private final Function<String, TableDefinition> catalog;
    private final Function<TableDefinition, Quotas.Rate> quotas;
    private final BufferAllocator allocator;
    private final TransactionId id;
    private final Map<TableName, Part> parts = new LinkedHashMap<>();
    private final Map<TableName, TableDefinition> definitions = new HashMap<>();
    private final Map<String, Part> partsBySpelling = new HashMap<>();
    private OptionalLong firstRowNanos = OptionalLong.empty();
    private Phase phase = Phase.OPEN;
    private @Nullable ForebayException failure;

    private enum Phase {
        OPEN,
        /** The master may or may not have it as prepared. */
        PREPARING,
        PREPARED,
        ENDED
    }

    Transaction(
            TransactionCalls calls,
            Function<String, TableDefinition> catalog,
            Function<TableDefinition, Quotas.Rate> quotas,
            BufferAllocator allocator,
            TransactionId id) {
        this.calls = calls;
        this.catalog = catalog;
        this.quotas = quotas;
        this.allocator = allocator;
        this.id = id;
    }

    /** By which any client can commit or abort it, once it is prepared. */
    public String id() {
        return id.toString();
    }

    /** As {@link TableWriter#upsert}. A table keeps the columns that it had when the transaction first wrote to it. */
    public void upsert(String table, @Nullable Object... values) {
        writeTo(table, part -> part.add(part.layout.wholeRow(values), null, false));
    }

    /** As {@link TableWriter#upsertNamed}. */
    public void upsertNamed(String table, Map<String, ? extends @Nullable Object> values) {
        writeTo(table, part -> {
            part.makeRoom(part.layout.newFields().in(values));
            part.add(part.layout.namedRow(values), null, false);
        });
    }

    /** As {@link TableWriter#upsertColumns}. */
    public void upsertColumns(String table, Map<String, ? extends @Nullable Object> values) {
        writeTo(table, part -> {
            if (part.table.isWide()) {
                part.makeRoom(part.layout.newFields().in(values));
            }
            PartialWrites.Marked row = part.layout.partialRow(values);
            part.add(row.values(), row.mark(), false);
        });
    }

    /** From here on its writes to a wide table may hold only the columns of this stream, or with null any. */
    public void nameStream(String table, @Nullable String stream) {
        include(() -> {
            Part part = partOf(table);
            part.layout = part.layout.ofStream(stream);
        });
    }

    /** Deletes the row that has this primary key, from a table with no ordering column. */
    public void delete(String table, Object... key) {
        writeTo(table, part -> part.add(part.layout.deleteRow(key, null), null, true));
    }

    /** As {@link TableWriter#deleteAt}. */
    public void deleteAt(String table, Object ordering, Object... key) {
        writeTo(table, part -> part.add(part.layout.deleteRow(key, requireNonNull(ordering, "ordering")), null, true));
    }

    /** As {@link TableWriter#write}, and returns once the batch is staged. */
    public void write(String table, VectorSchemaRoot batch) {
        writeTo(table, part -> {
            part.makeRoom(part.layout.newFields().in(batch));
            Frame frame = part.layout.encode(batch, allocator);
            if (batch.getRowCount() > 0) {
                part.sendRows();
                part.send(frame);
            }
        });
    }

    /** As {@link #write(String, VectorSchemaRoot)}, for a batch that was made for this definition, whatever has changed since. */
    public synchronized void write(TableDefinition table, VectorSchemaRoot batch) {
        definitions.put(table.name(), table);
        write(table.name().toString(), batch);
    }

    /** Ends the writing, and gives the id. From here on it survives any restart, and its commit cannot be refused. */
    public synchronized String prepare() {
        checkNotFailed();
        if (phase == Phase.OPEN) {
            failOn(() -> parts.values().forEach(Part::sendRows));
            phase = Phase.PREPARING;
            freeRows();
        }
        if (phase == Phase.PREPARING) {
            Map<TableId, Integer> batches = new HashMap<>();
            parts.values().forEach(part -> batches.put(part.table.id(), part.batches));
            try {
                calls.prepare(id, batches);
            } catch (ForebayException refusal) {
                throw refusal.code() == ErrorCode.OUTCOME_UNKNOWN ? refusal : fail(refusal);
            }
            phase = Phase.PREPARED;
        }
        return id();
    }

    /** Prepares it if need be, commits it, and returns once all of it is readable. */
    public synchronized void commit() {
        prepare();
        calls.commit(id);
    }

    /** Gives {@code ALREADY_COMMITTED} if it is too late. */
    public synchronized void abort() {
        if (phase == Phase.OPEN) {
            fail(new ForebayException(ErrorCode.ABORTED, "Transaction " + id + " was aborted"));
        } else if (failure == null) {
            calls.abort(id);
            failure = new ForebayException(ErrorCode.ABORTED, "Transaction " + id + " was aborted");
        }
    }

    /** Aborts it if it is still open. One whose {@link #prepare} was called stays as it is. */
    @Override
    public synchronized void close() {
        if (phase == Phase.OPEN) {
            abort();
        }
    }

    private void writeTo(String table, Consumer<Part> write) {
        include(() -> {
            if (firstRowNanos.isEmpty()) {
                firstRowNanos = OptionalLong.of(System.nanoTime());
            }
            write.accept(partsBySpelling.computeIfAbsent(table, this::partOf));
        });
    }

    synchronized boolean hasRowsFromBefore(long nanoTime) {
        return firstRowNanos.isPresent() && firstRowNanos.getAsLong() - nanoTime < 0;
    }

    /** Adds something to the transaction, or aborts it. */
    synchronized void include(Runnable step) {
        checkNotFailed();
        if (phase != Phase.OPEN) {
            throw new ForebayException(
                    ErrorCode.INVALID_ARGUMENT, "Transaction " + id + " is prepared, and takes no more rows");
        }
        failOn(step);
    }

    private Part partOf(String table) {
        TableName name = TableName.parse(table);
        if (!parts.containsKey(name) && parts.size() == TransactionService.MAX_TABLES) {
            throw new ForebayException(
                    ErrorCode.LIMIT_EXCEEDED,
                    "A transaction may write to " + TransactionService.MAX_TABLES + " tables");
        }
        return parts.computeIfAbsent(
                name,
                unused -> new Part(
                        definitions.computeIfAbsent(name, absent -> calls.repeat(() -> catalog.apply(table)))));
    }

    /** The other rows must not be committed without those that failed. */
    private void failOn(Runnable step) {
        try {
            step.run();
        } catch (RuntimeException thrown) {
            ForebayException cause = ForebayException.from(thrown);
            throw fail(
                    cause.code() != ErrorCode.OUTCOME_UNKNOWN
                            ? cause
                            : new ForebayException(
                                    ErrorCode.ABORTED,
                                    "Transaction %s was aborted, since a batch got no answer. %s"
                                            .formatted(id, cause.getMessage()),
                                    cause));
        }
    }

    @CanIgnoreReturnValue
    private ForebayException fail(ForebayException cause) {
        failure = cause;
        phase = Phase.ENDED;
        freeRows();
        calls.abandon(id);
        return cause;
    }

    private void checkNotFailed() {
        if (failure != null) {
            throw new ForebayException(failure.code(), failure.getMessage(), failure);
        }
    }

    private void freeRows() {
        parts.values().forEach(part -> part.rows.close());
    }

    /** What goes to one table. */
    private final class Part {
        private TableDefinition table;
        private RowBuffer rows;
        private WriteLayout layout;
        private int batches;

        Part(TableDefinition table) {
            this.table = table;
            layout = new WriteLayout(table);
            rows = new RowBuffer(table, quotas.apply(table), allocator);
        }

        void add(@Nullable Object[] values, byte @Nullable [] mark, boolean delete) {
            long bytes = RowBuffer.estimate(values);
            if (RowBuffer.isLarge(bytes)) {
                sendRows();
            }
            rows.add(values, mark, delete, bytes);
            if (rows.isFull()) {
                sendRows();
            }
        }

        /** The columns stay, whatever becomes of the transaction. */
        void makeRoom(List<TableSpec.ColumnSpec> columns) {
            if (!columns.isEmpty()) {
                sendRows();
                layout = layout.grownTo(calls.addFields(table, columns));
                table = layout.table();
                rows.close();
                rows = new RowBuffer(table, quotas.apply(table), allocator);
            }
        }

        void sendRows() {
            if (!rows.isEmpty()) {
                send(rows.take());
            }
        }

        void send(Frame batch) {
            layout.checkSize("batch", batch.size());
            calls.write(id, table, batch, batches++);
        }
    }
}
