package dev.forebay.client.split;

import dev.forebay.model.batch.ArrowSchemas;
import dev.forebay.model.batch.BatchBuilder;
import dev.forebay.model.batch.BatchStream;
import dev.forebay.model.batch.Rows;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.filter.Filter;
import dev.forebay.model.filter.RowFilter;
import dev.forebay.model.plan.ReadRequest;
import dev.forebay.model.table.ChangeColumn;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.ColumnType;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.function.Supplier;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.BitVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/** The rows of some sources, one source after another, filtered and with only the wanted columns. */
final class SplitRows implements BatchStream {
    private final Iterator<Supplier<Pieces>> sources;
    private final Runnable onClose;
    private final RowFilter filter;
    private final Places places;
    private final int columns;
    private final BatchBuilder builder;
    private final VectorSchemaRoot batch;
    private final BufferAllocator allocator;
    private @Nullable Pieces open;
    private @Nullable RuntimeException failed;

    /** @param sources is asked for the next only once the one before has been read */
    SplitRows(ReadRequest request, Iterator<Supplier<Pieces>> sources, Runnable onClose, BufferAllocator allocator) {
        this.sources = sources;
        this.onClose = onClose;
        this.allocator = allocator;
        List<Column> wanted = request.wantedColumns();
        filter = new RowFilter(request.table(), ownFilters(request));
        places = new Places(request.table(), wanted);
        builder = new BatchBuilder(ArrowSchemas.of(wanted));
        List<Field> fields = new ArrayList<>(ArrowSchemas.of(wanted).getFields());
        if (request.deletes()) {
            fields.add(ArrowSchemas.field(ChangeColumn.OP.nameIn(request.table()), ColumnType.Scalar.BOOLEAN));
        }
        columns = wanted.size();
        batch = VectorSchemaRoot.create(new Schema(fields), allocator);
    }

    /** Those on the table's own columns. The owner applies the others exactly. */
    static List<Filter> ownFilters(ReadRequest request) {
        return request.typedFilters().stream()
                .filter(filter ->
                        ChangeColumn.of(request.column(filter.column())).isEmpty())
                .toList();
    }

    @Override
    public VectorSchemaRoot batch() {
        return batch;
    }

    /** A failure is final: going on after it would leave rows out. */
    @Override
    public boolean next() {
        if (failed != null) {
            throw failed;
        }
        try {
            return advance();
        } catch (RuntimeException failure) {
            failed = failure;
            throw failure;
        }
    }

    @Override
    public void close() {
        failed = new ForebayException(ErrorCode.CANCELLED, "The split's reader is closed");
        closeSource();
        batch.close();
        onClose.run();
    }

    private boolean advance() {
        while (open != null || sources.hasNext()) {
            open = open != null ? open : sources.next().get();
            Piece piece = open.next();
            if (piece == null) {
                closeSource();
                continue;
            }
            Rows passed = filter.apply(piece.columns(), piece.rows());
            if (passed.count() > 0) {
                fill(piece, passed);
                return true;
            }
        }
        return false;
    }

    private void fill(Piece piece, Rows rows) {
        builder.add(places.take(piece.columns()), rows);
        builder.buildInto(batch.getFieldVectors().subList(0, columns), allocator);
        if (batch.getFieldVectors().size() > columns) {
            BitVector flags = (BitVector) batch.getVector(columns);
            flags.allocateNew(rows.count());
            for (int nth = 0; nth < rows.count(); nth++) {
                flags.set(nth, piece.deleted().test(rows.get(nth)) ? 1 : 0);
            }
        }
        batch.setRowCount(rows.count());
    }

    private void closeSource() {
        if (open != null) {
            open.close();
            open = null;
        }
    }
}
