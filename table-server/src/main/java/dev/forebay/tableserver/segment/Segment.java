package dev.forebay.tableserver.segment;

import dev.forebay.model.segment.SegmentFormat;
import java.nio.ByteBuffer;

/**
 * One file of a shard's changes in the warehouse: a header, compressed blocks, an index of them, and a trailer. The file
 * holds no offsets, so it can be written before the marker that gives them.
 *
 * @param id names the file
 * @param lastTimeMicros when its last change was committed
 * @param marker the log entry that committed all its rows; 0 if they came through the log, and the file has their commits
 * @param settled whether an edit of the lake's files carries its changes out, so that they are neither merged nor flushed
 * @param greatestRecordMicros of a raw topic, as {@link RecordTimes} gives it, so that a search by time need not read the file
 */
public record Segment(
        int shard,
        long id,
        long firstOffset,
        long endOffset,
        long lastTimeMicros,
        long fileBytes,
        long marker,
        boolean settled,
        long greatestRecordMicros) {
    public static final int ENCODED_BYTES = 61;

    public String fileName() {
        return SegmentFormat.fileName(shard, id);
    }

    public long rows() {
        return endOffset - firstOffset;
    }

    public Segment startingAt(long offset) {
        return new Segment(
                shard, id, offset, offset + rows(), lastTimeMicros, fileBytes, marker, settled, greatestRecordMicros);
    }

    public Segment committedBy(long markerIndex, long timeMicros) {
        return new Segment(
                shard, id, firstOffset, endOffset, timeMicros, fileBytes, markerIndex, settled, greatestRecordMicros);
    }

    public Segment asSettled() {
        return new Segment(
                shard, id, firstOffset, endOffset, lastTimeMicros, fileBytes, marker, true, greatestRecordMicros);
    }

    /** With no file, since compaction has left none of its changes. */
    public Segment emptied() {
        return new Segment(shard, 0, firstOffset, endOffset, lastTimeMicros, 0, 0, false, RecordTimes.NONE);
    }

    public boolean isEmptied() {
        return fileBytes == 0;
    }

    /** This emptied segment, reaching back to an offset. */
    public Segment emptiedFrom(long offset) {
        return new Segment(shard, 0, offset, endOffset, lastTimeMicros, 0, 0, false, RecordTimes.NONE);
    }

    /** The same changes in another file. */
    public Segment movedTo(Segment file) {
        return new Segment(
                shard,
                file.id,
                firstOffset,
                endOffset,
                lastTimeMicros,
                file.fileBytes,
                marker,
                settled,
                file.greatestRecordMicros);
    }

    public void writeTo(ByteBuffer out) {
        out.putInt(shard).putLong(id).putLong(firstOffset).putLong(endOffset);
        out.putLong(lastTimeMicros).putLong(fileBytes).putLong(marker).put((byte) (settled ? 1 : 0));
        out.putLong(greatestRecordMicros);
    }

    public static Segment read(ByteBuffer in) {
        return new Segment(
                in.getInt(),
                in.getLong(),
                in.getLong(),
                in.getLong(),
                in.getLong(),
                in.getLong(),
                in.getLong(),
                in.get() != 0,
                in.getLong());
    }
}
