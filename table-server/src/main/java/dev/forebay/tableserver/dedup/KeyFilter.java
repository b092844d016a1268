package dev.forebay.tableserver.dedup;

import org.apache.arrow.memory.ArrowBuf;

/** A Bloom filter with one word for each key. One that gets little room lets more searches through, and changes no answer. */
final class KeyFilter implements AutoCloseable {
    private static final int KEYS_PER_WORD = 4;
    private static final int MOST_BITS_PER_KEY = 6;

    /** So many of a fingerprint's bits choose the word, and the others the bits in it. */
    private static final int WORD_BITS = 28;

    private final ArrowBuf buffer;
    private final long words;
    private final int bitsPerKey;

    /** @param replacedBytes of the filters that will be closed in its favour */
    KeyFilter(long keys, KeyMemory memory, long replacedBytes) {
        long room = Math.min(1L << WORD_BITS, memory.filters.mostFor(replacedBytes) / Long.BYTES);
        // The allocator rounds up to a power of two.
        words = Long.highestOneBit(Math.max(1, Math.min(2 * keys / KEYS_PER_WORD, room)));
        // A filter is best when about half of its bits are set.
        bitsPerKey = (int) Math.max(1, Math.min(MOST_BITS_PER_KEY, words * 40 / Math.max(1, keys)));
        buffer = memory.filters.zeroed(bytes());
    }

    void add(long low) {
        buffer.setLong(wordOf(low), buffer.getLong(wordOf(low)) | bitsOf(low));
    }

    boolean mayHold(long low) {
        long bits = bitsOf(low);
        return (buffer.getLong(wordOf(low)) & bits) == bits;
    }

    long bytes() {
        return words * Long.BYTES;
    }

    @Override
    public void close() {
        buffer.close();
    }

    private long wordOf(long low) {
        return (low & (words - 1)) * Long.BYTES;
    }

    private long bitsOf(long low) {
        long bits = 0;
        for (int nth = 0; nth < bitsPerKey; nth++) {
            bits |= 1L << (low >>> (WORD_BITS + 6 * nth));
        }
        return bits;
    }
}
