package dev.forebay.lake.parquet;

import dev.forebay.lake.SideFiles;
import java.io.IOException;
import java.nio.ByteBuffer;

/** A file that is being written, of which all but the head may bypass the system's cache. */
final class WarmHeadFile {
    /** Only a fast stream makes larger files, and filling the system's cache with those would cost it a sixth of its CPU time. */
    private static final long WARM_BYTES = 16 << 20;

    private final SideFiles.Sink sink;
    private long position;

    WarmHeadFile(SideFiles.Sink sink) {
        this.sink = sink;
    }

    long position() {
        return position;
    }

    void write(ByteBuffer bytes) throws IOException {
        position += bytes.remaining();
        if (position > WARM_BYTES) {
            sink.writeCold(bytes);
        } else {
            sink.write(bytes);
        }
    }
}
