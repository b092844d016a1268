package dev.forebay.ingest.spelling;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/** Works on eight bytes of text at once, as a long whose lowest byte is the first. */
public final class Words {
    public static final long ONES = 0x0101010101010101L;
    public static final long HIGH_BITS = ONES << 7;

    private static final VarHandle LONGS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

    private Words() {}

    public static long at(byte[] text, int index) {
        return (long) LONGS.get(text, index);
    }

    /** Its lowest bit is the high bit of the first byte that is above 9. */
    static long aboveNine(long values) {
        return (values | (values + (0x80 - 10) * ONES)) & HIGH_BITS;
    }

    /** The number whose eight digits are the bytes. Each step joins neighbours: into pairs, fours, and the whole. */
    static long decimal(long values) {
        long pairs = (values * 10 + (values >>> 8)) & 0x00ff00ff00ff00ffL;
        long fours = (pairs * 100 + (pairs >>> 16)) & 0x0000ffff0000ffffL;
        return (fours * 10_000 + (fours >>> 32)) & 0xffffffffL;
    }
}
