package dev.forebay.tableserver.store;

import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.lang.reflect.Field;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.MappedByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;

/** Maps files into memory, and lets them go at once: left to the collector, a deleted file would keep its room on disk. */
final class Mappings {
    private Mappings() {}

    /** A file that is too short grows by zeros. */
    static MappedByteBuffer map(Path path, FileChannel.MapMode mode, long from, long bytes) throws IOException {
        try (FileChannel file = FileChannel.open(path, READ, WRITE)) {
            MappedByteBuffer mapped = file.map(mode, from, bytes);
            mapped.order(ByteOrder.LITTLE_ENDIAN);
            return mapped;
        }
    }

    /** Any use of it afterwards would end the process. */
    static void unmap(MappedByteBuffer mapped) {
        try {
            Class<?> unsafe = Class.forName("sun.misc.Unsafe");
            Field instance = unsafe.getDeclaredField("theUnsafe");
            instance.setAccessible(true);
            unsafe.getMethod("invokeCleaner", ByteBuffer.class).invoke(instance.get(null), mapped);
        } catch (ReflectiveOperationException absent) {
            throw new LinkageError("This Java cannot unmap a file", absent);
        }
    }
}
