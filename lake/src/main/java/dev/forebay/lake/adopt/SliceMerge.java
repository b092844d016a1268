package dev.forebay.lake.adopt;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.List;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.IndexedRecord;
import org.apache.hadoop.conf.Configuration;
import org.apache.hudi.avro.HoodieAvroReaderContext;
import org.apache.hudi.common.config.HoodieMemoryConfig;
import org.apache.hudi.common.config.RecordMergeMode;
import org.apache.hudi.common.config.TypedProperties;
import org.apache.hudi.common.model.HoodieBaseFile;
import org.apache.hudi.common.model.HoodieLogFile;
import org.apache.hudi.common.model.HoodieRecordMerger;
import org.apache.hudi.common.schema.HoodieSchema;
import org.apache.hudi.common.table.log.InstantRange;
import org.apache.hudi.common.table.read.HoodieFileGroupReader;
import org.apache.hudi.common.util.Option;
import org.apache.hudi.common.util.collection.ClosableIterator;
import org.apache.hudi.internal.schema.utils.SerDeHelper;
import org.apache.hudi.storage.StoragePath;
import org.apache.parquet.avro.AvroParquetWriter;
import org.apache.parquet.avro.AvroWriteSupport;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.io.DelegatingPositionOutputStream;
import org.apache.parquet.io.OutputFile;
import org.apache.parquet.io.PositionOutputStream;

/** Has stock Hudi merge a slice, which it alone can do for every payload and log format, and writes the rows as Parquet. */
final class SliceMerge {
    /** Log records beyond this spill to disk. */
    private static final long MEMORY_BYTES = 64L << 20;

    private static final long ROW_GROUP_BYTES = 16L << 20;

    static {
        // Hudi sizes records with JOL, which would otherwise try to attach to this process.
        System.setProperty("jol.skipHotspotSAAttach", "true");
        System.setProperty("jol.skipDynamicAttach", "true");
    }

    private final OwnerTable table;
    private final OwnerSchema schema;
    private final Schema stored;
    private final Path spillFolder;

    SliceMerge(OwnerTable table, OwnerSchema schema, Path spillFolder) {
        this.table = table;
        this.schema = schema;
        this.spillFolder = spillFolder;
        stored = storedSchema(schema);
    }

    /** The fields of a merged file. */
    static Schema storedSchema(OwnerSchema schema) {
        Schema all = new Schema.Parser().parse(schema.avro());
        return OwnerColumns.withFields(
                all,
                all.getFields().stream()
                        .filter(field -> !schema.folderFields().contains(field.name()))
                        .toList());
    }

    void write(SliceFiles files, OutputStream parquet) throws IOException {
        Configuration settings = new Configuration(false);
        // The old form of a list cannot hold a NULL.
        settings.setBoolean(AvroWriteSupport.WRITE_OLD_LIST_STRUCTURE, false);
        try (HoodieFileGroupReader<IndexedRecord> reader = open(files);
                ClosableIterator<IndexedRecord> rows = reader.getClosableIterator();
                ParquetWriter<IndexedRecord> writer = AvroParquetWriter.<IndexedRecord>builder(new StreamFile(parquet))
                        .withSchema(stored)
                        .withDataModel(new GenericData())
                        .withConf(settings)
                        .withCompressionCodec(CompressionCodecName.SNAPPY)
                        .withRowGroupSize(ROW_GROUP_BYTES)
                        .build()) {
            while (rows.hasNext()) {
                IndexedRecord row = rows.next();
                writer.write(PartialMerger.overlay(stored, row, row));
            }
        }
    }

    private HoodieFileGroupReader<IndexedRecord> open(SliceFiles files) {
        TypedProperties settings = TypedProperties.copy(table.config().getProps());
        settings.setProperty(HoodieMemoryConfig.MAX_MEMORY_FOR_MERGE.key(), Long.toString(MEMORY_BYTES));
        settings.setProperty(HoodieMemoryConfig.SPILLABLE_MAP_BASE_PATH.key(), spillFolder.toString());
        HoodieSchema wanted = HoodieSchema.fromAvroSchema(stored);
        SliceFiles.OwnerFile base = files.base();
        return HoodieFileGroupReader.<IndexedRecord>newBuilder()
                .withReaderContext(new Context(table, files.unfinished(), settings))
                .withHoodieTableMetaClient(table.client())
                .withLatestCommitTime(files.asOf())
                .withPartitionPath(files.group().partitionPath())
                .withBaseFileOption(
                        base == null
                                ? Option.empty()
                                : Option.of(new HoodieBaseFile(pathOf(base).toString())))
                .withLogFiles(files.logs().stream().map(log -> new HoodieLogFile(pathOf(log))))
                .withDataSchema(wanted)
                .withRequestedSchema(wanted)
                .withInternalSchema(
                        schema.internal() == null ? Option.empty() : SerDeHelper.fromJson(schema.internal()))
                .withProps(settings)
                .build();
    }

    private StoragePath pathOf(SliceFiles.OwnerFile file) {
        return OwnerTable.storagePath(table.root().resolve(file.path()));
    }

    /** Hudi's reader for Avro records, taught to merge partial blocks and to pass over unfinished commits. */
    private static final class Context extends HoodieAvroReaderContext {
        Context(OwnerTable table, List<String> unfinished, TypedProperties settings) {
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

    /** Lets Parquet write to a stream that somebody else closes. */
    private record StreamFile(OutputStream target) implements OutputFile {
        @Override
        public PositionOutputStream create(long blockBytes) {
            return new DelegatingPositionOutputStream(new BufferedOutputStream(target, 1 << 16)) {
                private long position;

                @Override
                public long getPos() {
                    return position;
                }

                @Override
                public void write(int value) throws IOException {
                    getStream().write(value);
                    position++;
                }

                @Override
                public void write(byte[] bytes) throws IOException {
                    write(bytes, 0, bytes.length);
                }

                @Override
                public void write(byte[] bytes, int offset, int length) throws IOException {
                    getStream().write(bytes, offset, length);
                    position += length;
                }

                @Override
                public void close() throws IOException {
                    flush();
                }
            };
        }

        @Override
        public PositionOutputStream createOrOverwrite(long blockBytes) {
            return create(blockBytes);
        }

        @Override
        public boolean supportsBlockSize() {
            return false;
        }

        @Override
        public long defaultBlockSize() {
            return 0;
        }
    }
}
