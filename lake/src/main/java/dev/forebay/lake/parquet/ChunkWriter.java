package dev.forebay.lake.parquet;

import static java.util.Objects.requireNonNull;

import dev.forebay.model.batch.ColumnView;
import dev.forebay.model.batch.Rows;
import dev.forebay.model.batch.StoredValue;
import io.airlift.compress.snappy.SnappyCompressor;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.DataPageHeader;
import org.apache.parquet.format.DictionaryPageHeader;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.PageType;
import org.apache.parquet.format.Type;
import org.apache.parquet.format.Util;
import org.jspecify.annotations.Nullable;

/** Encodes one column, a page for each batch, and holds the pages until their row group is written. */
final class ChunkWriter implements AutoCloseable {
    /** Snappy is tried on so much of the first page, and must save an eighth of it. */
    private static final int SAMPLE_BYTES = 4 << 10;

    /** What all the columns of a file work in, one after the other. */
    static final class Scratch implements AutoCloseable {
        private final SnappyCompressor snappy = new SnappyCompressor();
        private final Bytes page;
        private final Bytes compressed;
        private int[] indexes = {};

        Scratch(BufferAllocator allocator) {
            page = new Bytes(allocator);
            compressed = new Bytes(allocator);
        }

        @Override
        public void close() {
            page.close();
            compressed.close();
        }
    }

    private final FlatType type;
    private final Scratch scratch;
    private final Dictionary dictionary;
    private final Bytes pages;
    private Bounds bounds;
    private @Nullable CompressionCodec codec;
    private boolean hasPlainPages;
    private long values;
    private long uncompressedBytes;

    ChunkWriter(FlatType type, Scratch scratch, BufferAllocator allocator) {
        this.type = type;
        this.scratch = scratch;
        dictionary = new Dictionary(type, allocator);
        pages = new Bytes(allocator);
        bounds = new Bounds(type);
    }

    FlatType type() {
        return type;
    }

    long uncompressedBytes() {
        return uncompressedBytes;
    }

    void add(ColumnView column) throws IOException {
        Rows all = Rows.range(0, column.rows());
        Rows present = column.nulls() == 0 ? all : all.filter(row -> !column.isNull(row));
        bounds.add(column, present);
        Bytes page = scratch.page;
        page.clear();
        Encodings.addLevels(column, page);
        int levelBytes = page.length();
        Encodings.addPlain(type, column, present, page);
        boolean isIndexed = !hasPlainPages
                && type.physical() != Type.BOOLEAN
                && present.count() > 0
                && index(page.address() + levelBytes, present.count());
        if (isIndexed) {
            page.endAt(page.address() + levelBytes);
            Encodings.addIndexes(scratch.indexes, present.count(), dictionary.size(), page);
        }
        hasPlainPages |= !isIndexed;
        addPage(column.rows(), isIndexed);
    }

    /** For a column that has this text in every row of the row group, and takes nothing else. */
    void addConstant(byte[] text, int rows) throws IOException {
        Bytes page = scratch.page;
        page.clear();
        page.add(ByteBuffer.allocate(Integer.BYTES + text.length)
                .order(ByteOrder.LITTLE_ENDIAN)
                .putInt(text.length)
                .put(text)
                .array());
        if (!index(page.address(), 1)) {
            throw new IllegalArgumentException("A constant of " + text.length + " bytes is too long");
        }
        bounds.add(StoredValue.of(text));
        page.clear();
        Encodings.addLevelsOfNoNulls(rows, page);
        Encodings.addFirstEntry(rows, page);
        addPage(rows, true);
    }

    /** Ends the chunk, and leaves this ready for the next. */
    ColumnChunk writeTo(WarmHeadFile file) throws IOException {
        long start = file.position();
        List<Encoding> encodings = new ArrayList<>(List.of(Encoding.RLE, Encoding.PLAIN));
        if (dictionary.size() > 0) {
            encodings.add(Encoding.RLE_DICTIONARY);
            scratch.page.clear();
            store(
                    new PageHeader()
                            .setType(PageType.DICTIONARY_PAGE)
                            .setDictionary_page_header(new DictionaryPageHeader(dictionary.size(), Encoding.PLAIN)),
                    dictionary.entries(),
                    scratch.page);
            scratch.page.writeTo(file);
        }
        long firstDataPage = file.position();
        pages.writeTo(file);
        ColumnMetaData chunk = new ColumnMetaData(
                        type.physical(),
                        encodings,
                        List.of(type.element().getName()),
                        requireNonNull(codec),
                        values,
                        uncompressedBytes,
                        file.position() - start,
                        firstDataPage)
                .setStatistics(bounds.toStatistics());
        if (dictionary.size() > 0) {
            chunk.setDictionary_page_offset(start);
        }
        if (!hasPlainPages) {
            // DuckDB orders joins by this.
            chunk.getStatistics().setDistinct_count(dictionary.size());
        }
        clear();
        return new ColumnChunk(0).setMeta_data(chunk);
    }

    @Override
    public void close() {
        dictionary.close();
        pages.close();
    }

    private void clear() {
        dictionary.clear();
        pages.clear();
        bounds = new Bounds(type);
        codec = null;
        hasPlainPages = false;
        values = 0;
        uncompressedBytes = 0;
    }

    private boolean index(long plainValues, int count) {
        if (scratch.indexes.length < count) {
            scratch.indexes = new int[count];
        }
        return dictionary.index(plainValues, count, scratch.indexes);
    }

    private void addPage(int rows, boolean isIndexed) throws IOException {
        if (codec == null) {
            codec = isIndexed || shrinks(scratch.page) ? CompressionCodec.SNAPPY : CompressionCodec.UNCOMPRESSED;
        }
        DataPageHeader data = new DataPageHeader(
                rows, isIndexed ? Encoding.RLE_DICTIONARY : Encoding.PLAIN, Encoding.RLE, Encoding.RLE);
        store(new PageHeader().setType(PageType.DATA_PAGE).setData_page_header(data), scratch.page, pages);
        values += rows;
    }

    private boolean shrinks(Bytes page) {
        int sample = Math.min(SAMPLE_BYTES, page.length());
        scratch.compressed.compress(page, sample, scratch.snappy);
        return scratch.compressed.length() < sample - sample / 8;
    }

    private void store(PageHeader header, Bytes body, Bytes into) throws IOException {
        Bytes stored = body;
        if (codec == CompressionCodec.SNAPPY) {
            stored = scratch.compressed;
            stored.compress(body, body.length(), scratch.snappy);
        }
        ByteArrayOutputStream head = new ByteArrayOutputStream();
        Util.writePageHeader(
                header.setUncompressed_page_size(body.length()).setCompressed_page_size(stored.length()), head);
        into.add(head.toByteArray());
        into.add(stored.address(), stored.length());
        uncompressedBytes += head.size() + body.length();
    }
}
