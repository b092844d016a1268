package dev.forebay.lake.index;

import dev.forebay.lake.SideFiles;
import dev.forebay.lake.storage.Envelopes;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.zip.CRC32C;

/** Writes the pieces of an index file, in their order, to a local file. */
final class IndexWriter implements AutoCloseable {
    private final FileChannel file;
    private final long build = ThreadLocalRandom.current().nextLong();
    private final List<IndexFormat.Block> blocks = new ArrayList<>();

    IndexWriter(Path path) throws IOException {
        file = FileChannel.open(path, StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE);
        file.position(IndexFormat.positionOf(0));
    }

    void addSection(long[] words) throws IOException {
        for (int from = 0; from < words.length; from += BloomSection.PAGE_WORDS) {
            ByteBuffer page = ByteBuffer.allocate(BloomSection.PAGE_BYTES);
            page.asLongBuffer().put(words, from, BloomSection.PAGE_WORDS);
            addPiece(build, sink -> sink.write(page));
        }
    }

    void addBlock(Path parquet, int rows, Object least, Object greatest) throws IOException {
        blocks.add(new IndexFormat.Block(
                file.position(),
                Math.toIntExact(Files.size(parquet)),
                rows,
                IndexKeys.keyOf(least),
                IndexKeys.keyOf(greatest)));
        addPiece(build, Envelopes.contentOf(parquet));
    }

    void finish(String name) throws IOException {
        ByteBuffer directory = new IndexFormat.Directory(name, blocks).encode();
        IndexFormat.Header header = new IndexFormat.Header(build, file.position(), directory.remaining());
        addPiece(build, sink -> sink.write(directory));
        file.position(0);
        addPiece(0, sink -> sink.write(header.encode()));
    }

    @Override
    public void close() throws IOException {
        file.close();
    }

    private void addPiece(long seed, SideFiles.Content content) throws IOException {
        CRC32C checksum = IndexFormat.newChecksum(seed, file.position());
        content.writeTo(bytes -> {
            checksum.update(bytes.duplicate());
            write(bytes);
        });
        write(ByteBuffer.allocate(IndexFormat.CHECKSUM_BYTES)
                .putInt((int) checksum.getValue())
                .flip());
    }

    private void write(ByteBuffer bytes) throws IOException {
        while (bytes.hasRemaining()) {
            file.write(bytes);
        }
    }
}
