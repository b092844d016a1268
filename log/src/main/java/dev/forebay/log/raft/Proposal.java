package dev.forebay.log.raft;

import java.nio.ByteBuffer;
import org.apache.ratis.protocol.Message;
import org.apache.ratis.thirdparty.com.google.protobuf.ByteString;
import org.apache.ratis.thirdparty.com.google.protobuf.UnsafeByteOperations;

/** A frame on its way into the leader's own log. */
final class Proposal implements Message {
    private final long term;
    private ByteString frame = ByteString.EMPTY;
    private volatile boolean admitted;

    Proposal(long term) {
        this.term = term;
    }

    void fill(ByteBuffer bytes) {
        frame = UnsafeByteOperations.unsafeWrap(bytes);
    }

    @Override
    public ByteString getContent() {
        return frame;
    }

    /** Asked while Ratis holds the term still. A node that has led again since must not take a frame of before. */
    boolean admitIn(long currentTerm) {
        admitted = currentTerm == term;
        return admitted;
    }

    /** If not, no replica has it or ever will. */
    boolean wasAdmitted() {
        return admitted;
    }
}
