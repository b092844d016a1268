package dev.forebay.sources.kafka.land;

import dev.forebay.ingest.JsonMessages;
import dev.forebay.model.batch.ArrowSchemas;
import dev.forebay.model.batch.OmittedColumns;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.filter.Selection;
import dev.forebay.model.service.Cancellation;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.ColumnType;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.value.VectorValues;
import dev.forebay.sources.kafka.format.Cells;
import dev.forebay.sources.kafka.format.RecordFormat;
import dev.forebay.sources.run.Delivery;
import dev.forebay.sources.run.Feed;
import dev.forebay.sources.run.RowValues;
import dev.forebay.sources.run.SourceMeans;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.apache.arrow.vector.BitVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/** Writes one table's rows to a delivery. The table takes or refuses each batch whole, so a refused one can be tried in parts. */
final class Batches {
    private static final long BATCH_BYTES = 4 << 20;
    private static final int MAX_CELLS = 1 << 20;

    private final TableDefinition table;
    private final SourceMeans means;
    private final Delivery delivery;

    Batches(TableDefinition table, SourceMeans means, Delivery delivery) {
        this.table = table;
        this.means = means;
        this.delivery = delivery;
    }

    /**
     * Takes rows of JSON straight from their bytes to vectors.
     *
     * @return how many, from the first on; none if any of them needs more than that
     */
    int writeJson(List<ConsumerRecord<byte[], byte[]>> all, Set<Metadata> metadata, RecordFormat format) {
        List<ConsumerRecord<byte[], byte[]>> records =
                all.subList(0, Math.min(all.size(), MAX_CELLS / table.columns().size()));
        if (records.stream().anyMatch(record -> record.value() == null)
                || metadata.stream()
                        .anyMatch(part -> table.isWide()
                                || table.findColumn(part.column()).isEmpty())) {
            return 0;
        }
        try (JsonMessages messages = new JsonMessages(table, records.size(), means.allocator())) {
            records.forEach(record -> messages.addRow(record.value(), 0, record.value().length));
            VectorSchemaRoot batch = messages.finish();
            for (Metadata part : metadata) {
                Column column = table.column(part.column());
                FieldVector vector = batch.getVector(table.indexOf(column));
                vector.reset();
                for (int row = 0; row < records.size(); row++) {
                    Object value = part.of(records.get(row), format);
                    VectorValues.write(
                            vector, column.type(), row, value == null ? null : Cells.as(column.type(), value));
                }
                vector.setValueCount(records.size());
            }
            delivery.to(table).add(batch);
            return records.size();
        } catch (ForebayException failure) {
            if (!(failure instanceof Feed.Refused)
                    && failure.code() != ErrorCode.INVALID_ROW
                    && failure.code() != ErrorCode.LIMIT_EXCEEDED) {
                throw failure;
            }
            return 0;
        }
    }

    void write(List<Landing> landings, Verdicts verdicts) {
        EarlierRows earlier = new EarlierRows(table, means.reads(), landings);
        List<Landing> batch = new ArrayList<>();
        long bytes = 0;
        for (Landing landing : landings) {
            int before = batch.size();
            verdicts.attempt(landing.record(), () -> batch.add(earlier.complete(landing)));
            for (Row row : batch.size() > before ? batch.get(before).rows() : List.<Row>of()) {
                bytes += RowValues.weightOf(row.values())
                        + (long) Long.BYTES * (table.columns().size() - row.values().length);
            }
            if (bytes >= BATCH_BYTES) {
                verdicts.halving(batch, Landing::record, this::stage, Feed.Refused.class::isInstance);
                batch.clear();
                bytes = 0;
            }
        }
        verdicts.halving(batch, Landing::record, this::stage, Feed.Refused.class::isInstance);
    }

    /** Of the rows that are committed. */
    void deleteAll() {
        List<Column> key = table.primaryKey();
        int[] places = table.indexesOf(key);
        Selection keys = new Selection(key.stream().map(Column::name).toList(), List.of());
        RowValues.forEach(means.reads().scan(table, keys, new Cancellation()), key, values -> {
            @Nullable Object[] row = new Object[table.columns().size()];
            for (int part = 0; part < places.length; part++) {
                row[places[part]] = values[part];
            }
            delivery.to(table).add(row, true);
        });
    }

    private void stage(List<Landing> landings) {
        List<Row> rows =
                landings.stream().flatMap(landing -> landing.rows().stream()).toList();
        List<Column> columns = table.columns();
        try (VectorSchemaRoot batch = VectorSchemaRoot.create(ArrowSchemas.forWrite(table), means.allocator())) {
            batch.getFieldVectors().forEach(vector -> vector.setInitialCapacity(Math.max(1, rows.size())));
            batch.allocateNew();
            for (int nth = 0; nth < rows.size(); nth++) {
                Row row = rows.get(nth);
                for (int place = 0; place < columns.size(); place++) {
                    ColumnType type = columns.get(place).type();
                    Object value = row.at(place);
                    VectorValues.write(
                            batch.getVector(place), type, nth, value instanceof Float ? Cells.as(type, value) : value);
                }
                ((BitVector) batch.getVector(columns.size())).setSafe(nth, row.deletes() ? 1 : 0);
                if (table.isWide()) {
                    OmittedColumns.marksIn(table, batch).setSafe(nth, OmittedColumns.markOf(table, row.written()::get));
                }
            }
            batch.setRowCount(rows.size());
            delivery.to(table).add(batch);
        }
    }
}
