package dev.forebay.tableserver.dedup;

/** SipHash-2-4 with 128 bits of output, of a message of whole words. Libraries make an object for each message. */
final class SipHash {
    private final long key0;
    private final long key1;
    private long v0;
    private long v1;
    private long v2;
    private long v3;
    private long bytes;

    SipHash(long key0, long key1) {
        this.key0 = key0;
        this.key1 = key1;
    }

    void start() {
        v0 = key0 ^ 0x736f6d6570736575L;
        v1 = key1 ^ 0x646f72616e646f6dL ^ 0xee;
        v2 = key0 ^ 0x6c7967656e657261L;
        v3 = key1 ^ 0x7465646279746573L;
        bytes = 0;
    }

    void add(long word) {
        v3 ^= word;
        rounds(2);
        v0 ^= word;
        bytes += Long.BYTES;
    }

    /** Ends the message. */
    long firstHalf() {
        add(bytes << 56);
        v2 ^= 0xee;
        return output();
    }

    /** Call it once, after {@link #firstHalf}. */
    long secondHalf() {
        v1 ^= 0xdd;
        return output();
    }

    private long output() {
        rounds(4);
        return v0 ^ v1 ^ v2 ^ v3;
    }

    private void rounds(int count) {
        for (int round = 0; round < count; round++) {
            v0 += v1;
            v2 += v3;
            v1 = Long.rotateLeft(v1, 13) ^ v0;
            v3 = Long.rotateLeft(v3, 16) ^ v2;
            v0 = Long.rotateLeft(v0, 32) + v3;
            v2 += v1;
            v1 = Long.rotateLeft(v1, 17) ^ v2;
            v3 = Long.rotateLeft(v3, 21) ^ v0;
            v2 = Long.rotateLeft(v2, 32);
        }
    }
}
