package dev.forebay.log.raft;

import dev.forebay.log.WriteAheadLog;
import java.nio.ByteBuffer;
import java.util.List;

/** Something that waits to be committed: an entry, a checkpoint or padding. Only the writer's thread touches it. */
final class Append {
    private final Frame.Kind kind;
    private final List<ByteBuffer> payload;
    private final int bytes;
    private final WriteAheadLog.Listener listener;
    private int takenBytes;
    private long firstRaftIndex = -1;

    Append(Frame.Kind kind, List<ByteBuffer> payload, WriteAheadLog.Listener listener) {
        this.kind = kind;
        this.payload = payload.stream().map(ByteBuffer::slice).toList();
        this.listener = listener;
        bytes = payload.stream().mapToInt(ByteBuffer::remaining).sum();
    }

    static Append entry(ByteBuffer payload, WriteAheadLog.Listener listener) {
        boolean fits = payload.remaining() <= Frame.MAX_BODY_BYTES - Integer.BYTES;
        return new Append(fits ? Frame.Kind.ENTRIES : Frame.Kind.ENTRY_PART, List.of(payload), listener);
    }

    /** One frame of entries that fit together. */
    static ByteBuffer frameOf(List<Append> entries) {
        int bodyBytes = entries.stream().mapToInt(Append::bytesInFrame).sum();
        ByteBuffer frame = Frame.allocate(bodyBytes);
        entries.forEach(entry -> entry.take(frame.putInt(entry.bytes)));
        return Frame.finish(frame, Frame.Kind.ENTRIES, bodyBytes, 0);
    }

    WriteAheadLog.Listener listener() {
        return listener;
    }

    int bytes() {
        return bytes;
    }

    int bytesInFrame() {
        return Integer.BYTES + bytes;
    }

    boolean sharesFrames() {
        return kind == Frame.Kind.ENTRIES;
    }

    boolean isEntry() {
        return kind == Frame.Kind.ENTRIES || kind == Frame.Kind.ENTRY_PART;
    }

    boolean isTooLong() {
        return isEntry() && bytes > WriteAheadLog.MAX_ENTRY_BYTES;
    }

    boolean hasOnePartLeft() {
        return bytes - takenBytes <= Frame.MAX_BODY_BYTES;
    }

    ByteBuffer nextPart() {
        int offset = takenBytes;
        ByteBuffer frame = Frame.allocate(Math.min(Frame.MAX_BODY_BYTES, bytes - offset));
        take(frame);
        return Frame.finish(frame, kind, bytes, offset);
    }

    /** Notes that its next frame is committed, and gives the index of its first. */
    long committedAt(long raftIndex) {
        if (firstRaftIndex < 0) {
            firstRaftIndex = raftIndex;
        }
        return firstRaftIndex;
    }

    private void take(ByteBuffer into) {
        for (ByteBuffer source : payload) {
            int count = Math.min(source.remaining(), into.remaining());
            into.put(source.slice(source.position(), count));
            source.position(source.position() + count);
            takenBytes += count;
        }
    }
}
