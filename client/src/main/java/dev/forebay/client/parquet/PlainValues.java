package dev.forebay.client.parquet;

import java.util.stream.IntStream;

/** A page's or a dictionary's values without NULLs, each in its Arrow form, except that a BOOLEAN takes a byte. */
final class PlainValues {
    final byte[] bytes;
    /** Where the first value of a fixed width is. */
    final int start;
    /** Where each value of a variable width is, after four bytes that hold its length; then the same for one more. */
    final int[] starts;

    private PlainValues(byte[] bytes, int start, int[] starts) {
        this.bytes = bytes;
        this.start = start;
        this.starts = starts;
    }

    static PlainValues fixed(byte[] bytes, int start) {
        return new PlainValues(bytes, start, new int[0]);
    }

    static PlainValues variable(byte[] bytes, int start, int count) {
        int[] starts = new int[count + 1];
        starts[0] = start + Integer.BYTES;
        for (int i = 0; i < count; i++) {
            int length = LittleEndian.getInt(bytes, starts[i] - Integer.BYTES);
            if (length < 0 || length > bytes.length - starts[i]) {
                throw new IllegalArgumentException("a value ends after its page");
            }
            starts[i + 1] = starts[i] + length + Integer.BYTES;
        }
        return new PlainValues(bytes, start, starts);
    }

    int length(int index) {
        return starts[index + 1] - starts[index] - Integer.BYTES;
    }

    /** 0 for values of a fixed width. */
    int longest() {
        return IntStream.range(0, starts.length - 1).map(this::length).max().orElse(0);
    }
}
