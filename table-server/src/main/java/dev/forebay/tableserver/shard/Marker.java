package dev.forebay.tableserver.shard;

import dev.forebay.lake.LakeEdit;
import dev.forebay.tableserver.eventtime.Events;
import dev.forebay.tableserver.segment.Segment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What ends a log entry that commits rows without carrying them. Its segments get their offsets first, and then any
 * blocks of the same write.
 *
 * @param segments the settled ones first
 * @param events of the segments' rows
 */
public record Marker(List<Segment> segments, @Nullable LakeEdit edit, Events events) {
    static final Marker NONE = new Marker(List.of(), null);

    public Marker(List<Segment> segments, @Nullable LakeEdit edit) {
        this(segments, edit, Events.NONE);
    }

    public byte[] encode() {
        byte[] editBytes = edit == null ? new byte[0] : edit.encode();
        ByteBuffer out = ByteBuffer.allocate(Integer.BYTES
                        + segments.size() * Segment.ENCODED_BYTES
                        + events.encodedBytes()
                        + editBytes.length)
                .order(ByteOrder.LITTLE_ENDIAN)
                .putInt(segments.size());
        segments.forEach(segment -> segment.writeTo(out));
        events.writeTo(out);
        return out.put(editBytes).array();
    }

    /** @param in what follows an entry's blocks, which for most entries is nothing */
    static Marker read(ByteBuffer in) {
        if (!in.hasRemaining()) {
            return NONE;
        }
        Segment[] segments = new Segment[in.order(ByteOrder.LITTLE_ENDIAN).getInt()];
        Arrays.setAll(segments, unused -> Segment.read(in));
        Events events = Events.read(in);
        byte[] edit = new byte[in.remaining()];
        in.get(edit);
        return new Marker(List.of(segments), edit.length == 0 ? null : LakeEdit.decode(edit), events);
    }

    long rows() {
        return segments.stream().mapToLong(Segment::rows).sum();
    }
}
