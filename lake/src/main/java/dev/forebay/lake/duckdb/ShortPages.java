package dev.forebay.lake.duckdb;

import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import org.apache.commons.compress.compressors.snappy.SnappyCompressorInputStream;
import org.apache.commons.compress.compressors.snappy.SnappyCompressorOutputStream;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.Util;

/**
 * Makes a Snappy Parquet file of DuckDB's fit for Spark. DuckDB pads every bit-packed run to 256 values, and Spark's
 * vectorized reader refuses a run that is longer than its page. So the file is written again from the first row group
 * that may have so short a page, which in a large file is the last one, if any.
 */
final class ShortPages {
    private static final int PADDED_VALUES = 256;
    /** DuckDB splits a column of a row group into pages only past this size. */
    private static final long ONE_PAGE_BYTES = 64 << 20;

    private static final int SNAPPY_WINDOW = 64 << 10;
    private static final byte[] MAGIC = "PAR1".getBytes(StandardCharsets.US_ASCII);

    private final FileChannel file;
    /** What will replace the file from {@link #tailStart} on. */
    private final FileChannel tail;

    private final long tailStart;

    private ShortPages(FileChannel file, FileChannel tail, long tailStart) {
        this.file = file;
        this.tail = tail;
        this.tailStart = tailStart;
    }

    static void mend(Path path) throws IOException {
        try (FileChannel file = FileChannel.open(path, READ, WRITE)) {
            FileMetaData footer = readFooter(file);
            List<RowGroup> groups = footer.getRow_groups().stream()
                    .dropWhile(ShortPages::hasOnlyLongPages)
                    .toList();
            if (groups.isEmpty()) {
                return;
            }
            long start = startOf(groups.get(0).getColumns().get(0).getMeta_data());
            Path scratch = path.resolveSibling(path.getFileName() + ".tail");
            try (FileChannel tail = FileChannel.open(scratch, CREATE_NEW, READ, WRITE, DELETE_ON_CLOSE)) {
                new ShortPages(file, tail, start).rewrite(groups, footer);
            }
        }
    }

    private static FileMetaData readFooter(FileChannel file) throws IOException {
        long end = file.size() - Integer.BYTES - MAGIC.length;
        byte[] length = inputAt(file, end).readNBytes(Integer.BYTES);
        long start =
                end - ByteBuffer.wrap(length).order(ByteOrder.LITTLE_ENDIAN).getInt();
        return Util.readFileMetaData(inputAt(file, start));
    }

    private static boolean hasOnlyLongPages(RowGroup group) {
        return group.getNum_rows() >= PADDED_VALUES
                && group.getColumns().stream()
                        .allMatch(chunk -> chunk.getMeta_data().getTotal_uncompressed_size() < ONE_PAGE_BYTES);
    }

    private static long startOf(ColumnMetaData chunk) {
        return chunk.isSetDictionary_page_offset() ? chunk.getDictionary_page_offset() : chunk.getData_page_offset();
    }

    private void rewrite(List<RowGroup> groups, FileMetaData footer) throws IOException {
        List<PaddedRuns> columns = PaddedRuns.ofColumns(footer.getSchema());
        for (RowGroup group : groups) {
            group.setFile_offset(offset());
            long uncompressed = 0;
            for (int i = 0; i < columns.size(); i++) {
                ColumnMetaData chunk = group.getColumns().get(i).getMeta_data();
                rewrite(chunk, columns.get(i));
                uncompressed += chunk.getTotal_uncompressed_size();
            }
            group.setTotal_byte_size(uncompressed).setTotal_compressed_size(offset() - group.getFile_offset());
        }
        long footerStart = offset();
        OutputStream out = output();
        Util.writeFileMetaData(footer, out);
        out.flush();
        out.write(ByteBuffer.allocate(Integer.BYTES)
                .order(ByteOrder.LITTLE_ENDIAN)
                .putInt(Math.toIntExact(offset() - footerStart))
                .array());
        out.write(MAGIC);
        out.flush();
        copy(tail, 0, tail.size(), file.truncate(tailStart).position(tailStart));
    }

    private void rewrite(ColumnMetaData chunk, PaddedRuns runs) throws IOException {
        long at = startOf(chunk);
        long end = at + chunk.getTotal_compressed_size();
        long firstDataPage = chunk.getData_page_offset();
        long start = offset();
        long uncompressed = 0;
        if (chunk.isSetDictionary_page_offset()) {
            chunk.setDictionary_page_offset(start);
        }
        while (at < end) {
            if (at == firstDataPage) {
                chunk.setData_page_offset(offset());
            }
            // With no buffer, the header's end is the file's position.
            PageHeader header = Util.readPageHeader(Channels.newInputStream(file.position(at)));
            long body = file.position();
            at = body + header.getCompressed_page_size();
            if (!writeTrimmed(header, body, runs)) {
                write(header);
                copy(file, body, at, tail);
            }
            uncompressed += header.getUncompressed_page_size() - header.getCompressed_page_size();
        }
        chunk.setTotal_compressed_size(offset() - start).setTotal_uncompressed_size(offset() - start + uncompressed);
    }

    /** False, with nothing written, for a page that needs no change. Otherwise the header takes the new sizes. */
    private boolean writeTrimmed(PageHeader header, long body, PaddedRuns runs) throws IOException {
        if (!header.isSetData_page_header() || header.getData_page_header().getNum_values() >= PADDED_VALUES) {
            return false;
        }
        InputStream page = new SnappyCompressorInputStream(inputAt(file, body), SNAPPY_WINDOW);
        PaddedRuns.Start start = runs.trim(header.getData_page_header(), page);
        if (start.bytes().length == start.replacedBytes()) {
            return false;
        }
        int size = header.getUncompressed_page_size() - start.replacedBytes() + start.bytes().length;
        ByteArrayOutputStream compressed = new ByteArrayOutputStream();
        try (OutputStream out = new SnappyCompressorOutputStream(compressed, size)) {
            out.write(start.bytes());
            page.transferTo(out);
        }
        write(header.setUncompressed_page_size(size).setCompressed_page_size(compressed.size()));
        compressed.writeTo(Channels.newOutputStream(tail));
        return true;
    }

    private void write(PageHeader header) throws IOException {
        OutputStream out = output();
        Util.writePageHeader(header, out);
        out.flush();
    }

    /** Where the next byte of the tail will be in the file. */
    private long offset() throws IOException {
        return tailStart + tail.position();
    }

    private OutputStream output() {
        return new BufferedOutputStream(Channels.newOutputStream(tail));
    }

    private static InputStream inputAt(FileChannel channel, long position) throws IOException {
        return new BufferedInputStream(Channels.newInputStream(channel.position(position)));
    }

    private static void copy(FileChannel from, long start, long end, FileChannel to) throws IOException {
        if (end > from.size()) {
            throw new EOFException("A Parquet page ends after its file");
        }
        long at = start;
        while (at < end) {
            at += from.transferTo(at, end - at, to);
        }
    }
}
