package dev.forebay.lake.adopt;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.IndexedRecord;
import org.apache.hadoop.conf.Configuration;
import org.apache.hudi.common.config.HoodieMemoryConfig;
import org.apache.hudi.common.config.TypedProperties;
import org.apache.hudi.common.model.HoodieBaseFile;
import org.apache.hudi.common.model.HoodieLogFile;
import org.apache.hudi.common.schema.HoodieSchema;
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
    private static final long ROW_GROUP_BYTES = 16L << 20;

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

        settings.setProperty(HoodieMemoryConfig.SPILLABLE_MAP_BASE_PATH.key(), spillFolder.toString());
        HoodieSchema wanted = HoodieSchema.fromAvroSchema(stored);
        SliceFiles.OwnerFile base = files.base();
        return HoodieFileGroupReader.<IndexedRecord>newBuilder()
                .withReaderContext(new MergeContext(table, files.unfinished(), settings))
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
                .withRecordBufferLoader(new LogBuffers())
                .build();
    }

    private StoragePath pathOf(SliceFiles.OwnerFile file) {
        return OwnerTable.storagePath(table.root().resolve(file.path()));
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
