package dev.forebay.client.split;

import java.io.IOException;
import java.io.RandomAccessFile;

/** A file on this machine. Unlike a channel, it is not closed by an interrupt. */
record LocalFile(RandomAccessFile file) implements FileAccess.OpenFile {
    @Override
    public void readFully(long position, byte[] target, int offset, int length) throws IOException {
        file.seek(position);
        file.readFully(target, offset, length);
    }

    @Override
    public void close() throws IOException {
        file.close();
    }
}
