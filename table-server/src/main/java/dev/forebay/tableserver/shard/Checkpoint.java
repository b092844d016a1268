package dev.forebay.tableserver.shard;

import dev.forebay.disk.CheckedFile;
import dev.forebay.disk.Disk;
import dev.forebay.lake.LakeEdit;
import dev.forebay.model.table.Position;
import dev.forebay.model.table.TableId;
import dev.forebay.tableserver.segment.Segment;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * All that the log's entries up to an index amount to, once their rows are in segments. With it, those entries can go.
 *
 * @param timeMicros of the last of those entries; commit times never fall
 * @param retries an encoded {@link RetryMemory}
 */
public record Checkpoint(long index, long timeMicros, byte[] retries, Map<TableId, TableImage> tables) {
    private static final String KIND = "table server checkpoint";
    private static final int FORMAT_VERSION = 1;

    /** The state before any entry if there is no file. */
    public static Checkpoint read(Disk disk, Path file) {
        return CheckedFile.read(disk, file, KIND, FORMAT_VERSION)
                .map(payload -> decode(ByteBuffer.wrap(payload)))
                .orElseGet(() -> new Checkpoint(0, 0, new RetryMemory().encode(), Map.of()));
    }

    public void write(Disk disk, Path file) {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        out.writeBytes(ByteBuffer.allocate(24 + retries.length)
                .putLong(index)
                .putLong(timeMicros)
                .putInt(retries.length)
                .put(retries)
                .putInt(tables.size())
                .array());
        tables.forEach((table, image) -> {
            out.writeBytes(ByteBuffer.allocate(16)
                    .putLong(table.value())
                    .putInt(image.shards().size())
                    .putInt(image.edits().size())
                    .array());
            image.shards().forEach(shard -> out.writeBytes(encode(shard)));
            image.edits().forEach(edit -> out.writeBytes(encode(edit)));
        });
        CheckedFile.write(disk, file, KIND, FORMAT_VERSION, out.toByteArray());
    }

    private static byte[] encode(ShardImage shard) {
        ByteBuffer out = ByteBuffer.allocate(
                        20 + Segment.ENCODED_BYTES * shard.segments().size())
                .putLong(shard.sealedOffset())
                .putLong(shard.expiredThroughMicros())
                .putInt(shard.segments().size());
        shard.segments().forEach(segment -> segment.writeTo(out));
        return out.array();
    }

    private static byte[] encode(LoggedEdit logged) {
        byte[] edit = logged.edit().encode();
        ByteBuffer out = ByteBuffer.allocate(
                        4 + edit.length + 16 * logged.start().offsets().size())
                .putInt(edit.length)
                .put(edit);
        logged.start().offsets().forEach(out::putLong);
        logged.effective().offsets().forEach(out::putLong);
        return out.array();
    }

    private static Checkpoint decode(ByteBuffer in) {
        long index = in.getLong();
        long timeMicros = in.getLong();
        byte[] retries = sizedBytes(in);
        Map<TableId, TableImage> tables = new HashMap<>();
        for (int count = in.getInt(); count > 0; count--) {
            TableId table = new TableId(in.getLong());
            ShardImage[] shards = new ShardImage[in.getInt()];
            LoggedEdit[] edits = new LoggedEdit[in.getInt()];
            Arrays.setAll(shards, unused -> decodeShard(in));
            Arrays.setAll(
                    edits,
                    unused -> new LoggedEdit(
                            LakeEdit.decode(sizedBytes(in)),
                            decodePosition(table, shards.length, in),
                            decodePosition(table, shards.length, in)));
            tables.put(table, new TableImage(List.of(shards), List.of(edits)));
        }
        return new Checkpoint(index, timeMicros, retries, tables);
    }

    private static ShardImage decodeShard(ByteBuffer in) {
        long sealedOffset = in.getLong();
        long expiredThroughMicros = in.getLong();
        Segment[] segments = new Segment[in.getInt()];
        Arrays.setAll(segments, unused -> Segment.read(in));
        return new ShardImage(sealedOffset, expiredThroughMicros, List.of(segments));
    }

    private static Position decodePosition(TableId table, int shards, ByteBuffer in) {
        long[] offsets = new long[shards];
        Arrays.setAll(offsets, unused -> in.getLong());
        return Position.of(table, offsets);
    }

    private static byte[] sizedBytes(ByteBuffer in) {
        byte[] bytes = new byte[in.getInt()];
        in.get(bytes);
        return bytes;
    }
}
