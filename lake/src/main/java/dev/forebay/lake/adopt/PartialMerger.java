package dev.forebay.lake.adopt;

import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.IndexedRecord;
import org.apache.hudi.common.config.TypedProperties;
import org.apache.hudi.common.engine.RecordContext;
import org.apache.hudi.common.model.HoodieRecord;
import org.apache.hudi.common.model.HoodieRecordMerger;
import org.apache.hudi.common.schema.HoodieSchema;
import org.apache.hudi.common.table.read.BufferedRecord;
import org.apache.hudi.common.table.read.BufferedRecords;
import org.apache.hudi.common.util.OrderingValues;

/**
 * Spark's MERGE INTO logs only the columns that it sets, and Hudi can merge such records only within Spark. Here, as
 * there, the winner's fields lie over the loser's.
 */
final class PartialMerger implements HoodieRecordMerger {
    private static final long serialVersionUID = 1;

    private final HoodieRecordMerger stock;
    private final boolean ordered;
    private final transient Map<List<Schema>, HoodieSchema> unions = new HashMap<>();

    PartialMerger(HoodieRecordMerger stock, boolean ordered) {
        this.stock = stock;
        this.ordered = ordered;
    }

    /** A record of {@code schema}, each of whose fields is that of {@code top}, or else of {@code bottom}, or NULL. */
    static IndexedRecord overlay(Schema schema, IndexedRecord top, IndexedRecord bottom) {
        IndexedRecord both = new GenericData.Record(schema);
        for (Schema.Field field : schema.getFields()) {
            IndexedRecord source = top.getSchema().getField(field.name()) != null ? top : bottom;
            Schema.Field found = source.getSchema().getField(field.name());
            both.put(field.pos(), found == null ? null : source.get(found.pos()));
        }
        return both;
    }

    @Override
    public <T> BufferedRecord<T> partialMerge(
            BufferedRecord<T> older,
            BufferedRecord<T> newer,
            HoodieSchema whole,
            RecordContext<T> context,
            TypedProperties settings) {
        boolean late = ordered && isLate(newer, older);
        BufferedRecord<T> winner = late ? older : newer;
        if (older.isDelete() || newer.isDelete()) {
            return winner;
        }
        IndexedRecord top = (IndexedRecord) winner.getRecord();
        IndexedRecord bottom = (IndexedRecord) (late ? newer : older).getRecord();
        HoodieSchema union = unions.computeIfAbsent(
                List.of(top.getSchema(), bottom.getSchema()), parts -> unionOf(parts, whole.toAvroSchema()));
        T merged = context.convertAvroRecord(overlay(union.toAvroSchema(), top, bottom));
        return BufferedRecords.fromEngineRecord(
                merged, union, context, winner.getOrderingValue(), winner.getRecordKey(), false);
    }

    @Override
    @SuppressWarnings("unchecked") // Hudi's method gives a raw type.
    public <T> BufferedRecord<T> merge(
            BufferedRecord<T> older, BufferedRecord<T> newer, RecordContext<T> context, TypedProperties settings)
            throws IOException {
        return stock.merge(older, newer, context, settings);
    }

    @Override
    public HoodieRecord.HoodieRecordType getRecordType() {
        return stock.getRecordType();
    }

    @Override
    public String getMergingStrategy() {
        return stock.getMergingStrategy();
    }

    @SuppressWarnings("unchecked") // Hudi's ordering values are raw.
    private static boolean isLate(BufferedRecord<?> newer, BufferedRecord<?> older) {
        return !newer.isCommitTimeOrderingDelete()
                && !older.isCommitTimeOrderingDelete()
                && OrderingValues.isSameClass(older.getOrderingValue(), newer.getOrderingValue())
                && older.getOrderingValue().compareTo(newer.getOrderingValue()) > 0;
    }

    private static HoodieSchema unionOf(List<Schema> parts, Schema whole) {
        return HoodieSchema.fromAvroSchema(OwnerColumns.withFields(
                whole,
                whole.getFields().stream()
                        .filter(field -> parts.stream().anyMatch(part -> part.getField(field.name()) != null))
                        .toList()));
    }
}
