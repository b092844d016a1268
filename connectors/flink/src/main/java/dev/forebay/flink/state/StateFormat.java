package dev.forebay.flink.state;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInput;
import java.io.DataInputStream;
import java.io.DataOutput;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.core.io.SimpleVersionedSerializer;

/** The form of one kind of value in Flink's checkpoints. */
public final class StateFormat<T> implements SimpleVersionedSerializer<T> {
    private static final int VERSION = 1;

    private final Writing<T> writing;
    private final Reading<T> reading;

    /** Writes a value. */
    @FunctionalInterface
    public interface Writing<T> {
        void write(T value, DataOutput output) throws IOException;
    }

    /** Reads what was written. */
    @FunctionalInterface
    public interface Reading<T> {
        T read(DataInput input) throws IOException;
    }

    public StateFormat(Writing<T> writing, Reading<T> reading) {
        this.writing = writing;
        this.reading = reading;
    }

    public static <T> void writeList(List<T> values, Writing<T> writing, DataOutput output) throws IOException {
        output.writeInt(values.size());
        for (T value : values) {
            writing.write(value, output);
        }
    }

    public static <T> List<T> readList(Reading<T> reading, DataInput input) throws IOException {
        List<T> values = new ArrayList<>();
        for (int left = input.readInt(); left > 0; left--) {
            values.add(reading.read(input));
        }
        return values;
    }

    @Override
    public int getVersion() {
        return VERSION;
    }

    @Override
    public byte[] serialize(T value) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        writing.write(value, new DataOutputStream(bytes));
        return bytes.toByteArray();
    }

    @Override
    public T deserialize(int version, byte[] bytes) throws IOException {
        if (version != VERSION) {
            throw new IOException(
                    "The state has format %d, but this Forebay connector reads format %d".formatted(version, VERSION));
        }
        return reading.read(new DataInputStream(new ByteArrayInputStream(bytes)));
    }
}
