package dev.forebay.ingest;

import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.arrow.compression.CommonsCompressionFactory;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.OutOfMemoryException;
import org.apache.arrow.vector.ipc.ArrowFileReader;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.ipc.ArrowStreamReader;
import org.apache.arrow.vector.ipc.ReadChannel;
import org.apache.arrow.vector.ipc.message.MessageChannelReader;
import org.apache.arrow.vector.ipc.message.MessageResult;

/** The batches of an Arrow IPC file or stream, compressed or not. */
final class IpcBatches implements ForeignBatches {
    static final String FILE_MAGIC = "ARROW1\0\0";
    static final String MESSAGE_MARK = "\u00ff\u00ff\u00ff\u00ff";

    private static final int MAX_METADATA_BYTES = 16 << 20;

    private final ArrowReader reader;
    private final double size;

    private IpcBatches(ArrowReader reader, double size, String name) throws IOException {
        this.reader = reader;
        this.size = size;
        try {
            reader.getVectorSchemaRoot();
        } catch (IOException | RuntimeException failure) {
            reader.close();
            throw damaged(name, failure);
        }
    }

    static IpcBatches ofFile(Path file, String name, BufferAllocator allocator) throws IOException {
        double size = (double) Files.size(file);
        return new IpcBatches(
                new ArrowFileReader(FileChannel.open(file), allocator, CommonsCompressionFactory.INSTANCE), size, name);
    }

    static IpcBatches ofStream(Contents contents, BufferAllocator allocator) throws IOException {
        ReadChannel channel = new ReadChannel(Channels.newChannel(contents.bytes()));
        MessageChannelReader messages = new MessageChannelReader(channel, allocator) {
            /** Arrow believes any length that it reads, and takes a stream cut within a length for a whole one. */
            @Override
            public MessageResult readNext() throws IOException {
                ByteBuffer prefix = ByteBuffer.wrap(contents.peek(8)).order(ByteOrder.LITTLE_ENDIAN);
                if (prefix.hasRemaining()
                        && (prefix.remaining() < 8
                                || prefix.getInt() != -1
                                || Integer.toUnsignedLong(prefix.getInt()) > MAX_METADATA_BYTES)) {
                    throw new IOException("a message does not start where one should");
                }
                return super.readNext();
            }
        };
        return new IpcBatches(
                new ArrowStreamReader(messages, allocator, CommonsCompressionFactory.INSTANCE),
                Double.NaN,
                contents.name());
    }

    /** Arrow reports damage with exceptions of many classes. */
    static ForebayException damaged(String name, Exception failure) {
        if (failure instanceof ForebayException ours) {
            return ours;
        }
        if (failure instanceof OutOfMemoryException tooLarge) {
            return BatchMemory.exceeded(tooLarge);
        }
        return new ForebayException(
                ErrorCode.INVALID_FILE,
                "Cannot read %s: it is damaged or cut short (%s)".formatted(name, failure.getMessage()),
                failure);
    }

    @Override
    public ArrowReader reader() {
        return reader;
    }

    @Override
    public double fractionRead() {
        return reader.bytesRead() / size;
    }

    @Override
    public void close() throws IOException {
        reader.close();
    }
}
