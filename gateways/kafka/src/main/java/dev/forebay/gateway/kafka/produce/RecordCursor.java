package dev.forebay.gateway.kafka.produce;

import dev.forebay.gateway.kafka.api.Refusal;
import java.nio.ByteBuffer;

/**
 * Walks the uncompressed records of a batch in place. Kafka's own reader would make several objects of each. A key or a
 * value is a start and a length in {@link #bytes}, and a length of -1 is a null.
 */
final class RecordCursor {
    /** A length, attributes, a timestamp, an offset, a key's length, a value's, and a count of headers. */
    private static final int LEAST_RECORD_BYTES = 7;

    private final byte[] bytes;
    private final int start;
    private final int end;
    private final int count;
    private final long baseTimestamp;

    private int at;
    private int recordEnd;
    private int row;
    private int headersLeft;
    private long timestamp;
    private int keyStart;
    private int keyLength;
    private int valueStart;
    private int valueLength;

    RecordCursor(ByteBuffer records, int count, long baseTimestamp) {
        if (count > records.remaining() / LEAST_RECORD_BYTES) {
            throw ReceivedBatch.invalid("The batch is too short for the %d records that it claims".formatted(count));
        }
        bytes = records.array();
        start = records.arrayOffset() + records.position();
        end = start + records.remaining();
        this.count = count;
        this.baseTimestamp = baseTimestamp;
        rewind();
    }

    void rewind() {
        at = start;
        recordEnd = start;
        headersLeft = 0;
        row = -1;
    }

    /** Moves to the next record, past any headers that were not read. False after the last. */
    boolean next() {
        while (headersLeft > 0) {
            nextHeader();
        }
        if (at != recordEnd) {
            throw damaged("is longer than its parts");
        }
        if (++row == count) {
            if (at != end) {
                throw ReceivedBatch.invalid("The batch goes on after the %d records that it claims".formatted(count));
            }
            return false;
        }
        recordEnd = end;
        int length = length(LEAST_RECORD_BYTES - 1);
        recordEnd = at + length;
        at++; // The attributes, of which none is defined.
        timestamp = baseTimestamp + varying();
        varying(); // The offset, which is not the producer's to give.
        readKeyAndValue(-1);
        headersLeft = length(0);
        return true;
    }

    /** Makes the key and the value those of the record's next header. */
    void nextHeader() {
        headersLeft--;
        readKeyAndValue(0);
    }

    int count() {
        return count;
    }

    /** From 0. */
    int row() {
        return row;
    }

    int headersLeft() {
        return headersLeft;
    }

    long timestampMillis() {
        return timestamp;
    }

    byte[] bytes() {
        return bytes;
    }

    int keyStart() {
        return keyStart;
    }

    int keyLength() {
        return keyLength;
    }

    int valueStart() {
        return valueStart;
    }

    int valueLength() {
        return valueLength;
    }

    private void readKeyAndValue(int leastKeyLength) {
        keyLength = length(leastKeyLength);
        keyStart = at;
        at += Math.max(0, keyLength);
        valueLength = length(-1);
        valueStart = at;
        at += Math.max(0, valueLength);
    }

    private int length(int least) {
        long length = varying();
        if (length < least || length > recordEnd - at) {
            throw damaged("has a length or a count of " + length + ", which does not fit");
        }
        return (int) length;
    }

    /** A zigzag number of 7 bits a byte. */
    private long varying() {
        long bits = 0;
        for (int shift = 0; shift < Long.SIZE && at < recordEnd; shift += 7) {
            byte next = bytes[at++];
            bits |= (next & 0x7FL) << shift;
            if (next >= 0) {
                return (bits >>> 1) ^ -(bits & 1);
            }
        }
        throw damaged("has a number with no end");
    }

    private Refusal damaged(String reason) {
        return ReceivedBatch.invalid("Record %d of the batch %s".formatted(row + 1, reason));
    }
}
