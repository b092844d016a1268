package dev.forebay.gateway.kafka.net;

import java.nio.ByteBuffer;
import org.apache.kafka.common.protocol.ByteBufferAccessor;

/** Reads a request, and refuses one with too many fields. Every element of a list begins with one of these reads. */
final class CountedFields extends ByteBufferAccessor {
    private int fields;

    CountedFields(ByteBuffer frame) {
        super(frame);
    }

    @Override
    public byte readByte() {
        count();
        return super.readByte();
    }

    @Override
    public short readShort() {
        count();
        return super.readShort();
    }

    @Override
    public int readInt() {
        count();
        return super.readInt();
    }

    @Override
    public long readLong() {
        count();
        return super.readLong();
    }

    @Override
    public int readUnsignedVarint() {
        count();
        return super.readUnsignedVarint();
    }

    private void count() {
        if (++fields > WireLimits.MAX_REQUEST_FIELDS) {
            throw new MalformedRequest("A request may have at most " + WireLimits.MAX_REQUEST_FIELDS + " fields");
        }
    }
}
