package dev.forebay.lake.adopt;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.apache.avro.generic.IndexedRecord;
import org.apache.hudi.avro.HoodieAvroReaderContext;
import org.apache.hudi.avro.HoodieAvroUtils;
import org.apache.hudi.common.config.RecordMergeMode;
import org.apache.hudi.common.config.TypedProperties;
import org.apache.hudi.common.fs.FSUtils;
import org.apache.hudi.common.model.HoodieRecordMerger;
import org.apache.hudi.common.schema.HoodieSchema;
import org.apache.hudi.common.table.log.InstantRange;
import org.apache.hudi.common.util.Option;
import org.apache.hudi.common.util.ParquetUtils;
import org.apache.hudi.common.util.collection.ClosableIterator;
import org.apache.hudi.common.util.collection.CloseableMappingIterator;
import org.apache.hudi.common.util.collection.Pair;
import org.apache.hudi.io.storage.hadoop.HoodieAvroParquetReader;
import org.apache.hudi.storage.HoodieStorage;
import org.apache.hudi.storage.StoragePath;

/** Hudi's reading of Avro records, taught what it otherwise does only within Spark. */
final class MergeContext extends HoodieAvroReaderContext {

    /** @param unfinished the instants whose log blocks are passed over */
    MergeContext(OwnerTable table, List<String> unfinished, TypedProperties settings) {
        super(
                table.client().getStorageConf(),
                table.config(),
                unfinished.isEmpty() || !table.config().populateMetaFields()
                        ? Option.empty()
                        : Option.of(new AllBut(unfinished)),
                Option.empty(),
                settings);
    }

    @Override
    public Option<HoodieRecordMerger> getRecordMerger(RecordMergeMode mode, String strategy, String classes) {
        Option<HoodieRecordMerger> stock = super.getRecordMerger(mode, strategy, classes);
        return mode == RecordMergeMode.CUSTOM
                ? stock
                : Option.of(new PartialMerger(stock.get(), mode == RecordMergeMode.EVENT_TIME_ORDERING));
    }

    /** Reads a base file or a Parquet log block as it was written, and only then brings each record to the schema. */
    @Override
    public ClosableIterator<IndexedRecord> getFileRecordIterator(
            StoragePath file,
            long start,
            long length,
            HoodieSchema written,
            HoodieSchema required,
            HoodieStorage storage)
            throws IOException {
        Pair<HoodieSchema, Map<String, String>> target = FSUtils.isLogFile(file)
                ? Pair.of(required, Map.of())
                : getSchemaHandler().getRequiredSchemaForFileAndRenamedColumns(file);
        HoodieAvroParquetReader reader = new HoodieAvroParquetReader(storage, file);
        HoodieSchema stored = reader.getSchema();
        IntegerDecimals decimals =
                new IntegerDecimals(new ParquetUtils().readMessageType(storage, file), stored.toAvroSchema());
        return new CloseableMappingIterator<>(
                reader.getIndexedRecordIterator(stored, stored),
                record -> HoodieAvroUtils.rewriteRecordWithNewSchema(
                        decimals.arePresent() ? decimals.restore(record) : record,
                        target.getLeft().toAvroSchema(),
                        target.getRight()));
    }

    private static final class AllBut extends InstantRange {
        private static final long serialVersionUID = 1;
        private final transient List<String> excluded;

        AllBut(List<String> excluded) {
            super(null, null);
            this.excluded = excluded;
        }

        @Override
        public boolean isInRange(String instant) {
            return !excluded.contains(instant);
        }

        @Override
        public RangeType getRangeType() {
            return RangeType.COMPOSITION;
        }
    }
}
