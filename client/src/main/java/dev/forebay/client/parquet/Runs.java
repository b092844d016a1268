package dev.forebay.client.parquet;

import java.util.Arrays;

/** Decodes Parquet's hybrid of repeated and bit-packed runs, in which levels and dictionary indexes are stored. */
final class Runs {
    private final byte[] bytes;
    private final int end;
    private final int bitWidth;
    private int at;

    /** The array must have {@link Pages#SLACK_BYTES} after {@code end}. */
    Runs(byte[] bytes, int start, int end, int bitWidth) {
        if (bitWidth < 0 || bitWidth > Integer.SIZE) {
            throw new IllegalArgumentException("a page has values of " + bitWidth + " bits");
        }
        this.bytes = bytes;
        this.end = end;
        this.bitWidth = bitWidth;
        at = start;
    }

    static Runs ofLevels(byte[] bytes, int start, int end, int greatest) {
        return new Runs(bytes, start, end, Integer.SIZE - Integer.numberOfLeadingZeros(greatest));
    }

    /** Whether the first run alone says that all the values are this one. */
    boolean isAll(int value, int count) {
        int start = at;
        int header = header();
        boolean all = (header & 1) == 0 && header >>> 1 >= count && repeatedValue() == value;
        at = start;
        return all;
    }

    int[] decode(int count) {
        int[] values = new int[count];
        for (int done = 0; done < count; ) {
            int header = header();
            if ((header & 1) == 0) {
                int length = Math.min(header >>> 1, count - done);
                Arrays.fill(values, done, done + length, repeatedValue());
                done += length;
            } else {
                int length = (int) Math.min((long) (header >>> 1) * Byte.SIZE, count - done);
                unpack(values, done, length);
                at += (length + Byte.SIZE - 1) / Byte.SIZE * bitWidth;
                done += length;
            }
        }
        return values;
    }

    private void unpack(int[] values, int from, int length) {
        long mask = (1L << bitWidth) - 1;
        long bit = (long) at * Byte.SIZE;
        for (int i = from; i < from + length; i++, bit += bitWidth) {
            values[i] = (int) ((LittleEndian.getLong(bytes, (int) (bit >>> 3)) >>> (bit & 7)) & mask);
        }
    }

    private int header() {
        if (at >= end) {
            throw new IllegalArgumentException("a page has fewer values than it says");
        }
        int header = 0;
        for (int shift = 0; ; shift += 7) {
            byte next = bytes[at++];
            header |= (next & 0x7F) << shift;
            if (next >= 0) {
                return header;
            }
        }
    }

    private int repeatedValue() {
        int value = 0;
        for (int shift = 0; shift < bitWidth; shift += Byte.SIZE) {
            value |= (bytes[at++] & 0xFF) << shift;
        }
        return value;
    }
}
