package dev.forebay.lake.parquet;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.forebay.lake.SideFiles;
import dev.forebay.model.batch.ColumnView;
import dev.forebay.model.table.ColumnType;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnOrder;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.KeyValue;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.TypeDefinedOrder;
import org.apache.parquet.format.Util;

/**
 * Writes Arrow columns that are not nested as a Parquet file, with the schema that DuckDB would give it. It
 * plans no statement for a file, stores a constant once, and compresses only the columns that shrink.
 */
public final class FlatFileWriter implements AutoCloseable {
    private static final int ROW_GROUP_ROWS = 122_880;
    private static final long ROW_GROUP_BYTES = 16 << 20;
    private static final byte[] MAGIC = "PAR1".getBytes(UTF_8);

    /** Spark refuses old dates unless the footer names a version of Spark, which says that the calendar is Gregorian. */
    private static final KeyValue GREGORIAN = new KeyValue("org.apache.spark.version").setValue("3.5.0");

    /** @param constant the text that it has in every row, if its values are not given with each batch */
    public record Output(String name, ColumnType type, Optional<String> constant) {}

    private final List<Output> outputs;
    private final WarmHeadFile file;
    private final ChunkWriter.Scratch scratch;
    private final List<ChunkWriter> chunks = new ArrayList<>();
    private final List<RowGroup> groups = new ArrayList<>();
    private int groupRows;

    public FlatFileWriter(SideFiles.Sink sink, List<Output> outputs, BufferAllocator allocator) throws IOException {
        this.outputs = outputs;
        file = new WarmHeadFile(sink);
        file.write(ByteBuffer.wrap(MAGIC));
        scratch = new ChunkWriter.Scratch(allocator);
        for (Output output : outputs) {
            chunks.add(new ChunkWriter(FlatType.of(output.name(), output.type()).orElseThrow(), scratch, allocator));
        }
    }

    public static boolean takes(ColumnType type) {
        return FlatType.of("", type).isPresent();
    }

    /** @param columns one for each output that has no constant, of which there is at least one */
    public void add(List<ColumnView> columns) throws IOException {
        if (columns.get(0).rows() == 0) {
            return;
        }
        Iterator<ColumnView> given = columns.iterator();
        for (int i = 0; i < chunks.size(); i++) {
            if (outputs.get(i).constant().isEmpty()) {
                chunks.get(i).add(given.next());
            }
        }
        groupRows += columns.get(0).rows();
        if (groupRows >= ROW_GROUP_ROWS
                || chunks.stream().mapToLong(ChunkWriter::uncompressedBytes).sum() >= ROW_GROUP_BYTES) {
            endRowGroup();
        }
    }

    /** Writes the footer, and gives the number of rows. */
    public long finish() throws IOException {
        endRowGroup();
        List<SchemaElement> schema =
                new ArrayList<>(List.of(new SchemaElement("schema").setNum_children(chunks.size())));
        chunks.forEach(chunk -> schema.add(chunk.type().element()));
        long rows = groups.stream().mapToLong(RowGroup::getNum_rows).sum();
        FileMetaData footer = new FileMetaData(1, schema, rows, groups)
                .setKey_value_metadata(List.of(GREGORIAN))
                .setCreated_by("Forebay version 1.0.0 (build flush)")
                .setColumn_orders(Collections.nCopies(chunks.size(), ColumnOrder.TYPE_ORDER(new TypeDefinedOrder())));
        ByteArrayOutputStream end = new ByteArrayOutputStream();
        Util.writeFileMetaData(footer, end);
        end.writeBytes(ByteBuffer.allocate(Integer.BYTES)
                .order(ByteOrder.LITTLE_ENDIAN)
                .putInt(end.size())
                .array());
        end.writeBytes(MAGIC);
        file.write(ByteBuffer.wrap(end.toByteArray()));
        return rows;
    }

    @Override
    public void close() {
        chunks.forEach(ChunkWriter::close);
        scratch.close();
    }

    private void endRowGroup() throws IOException {
        if (groupRows == 0) {
            return;
        }
        long start = file.position();
        List<ColumnChunk> written = new ArrayList<>();
        for (int i = 0; i < chunks.size(); i++) {
            Optional<String> constant = outputs.get(i).constant();
            if (constant.isPresent()) {
                chunks.get(i).addConstant(constant.get().getBytes(UTF_8), groupRows);
            }
            written.add(chunks.get(i).writeTo(file));
        }
        long uncompressed = written.stream()
                .mapToLong(chunk -> chunk.getMeta_data().getTotal_uncompressed_size())
                .sum();
        groups.add(new RowGroup(written, uncompressed, groupRows)
                .setFile_offset(start)
                .setTotal_compressed_size(file.position() - start));
        groupRows = 0;
    }
}
