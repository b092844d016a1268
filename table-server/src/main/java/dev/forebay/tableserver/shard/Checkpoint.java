package dev.forebay.tableserver.shard;

import dev.forebay.disk.CheckedFile;
import dev.forebay.disk.Disk;
import dev.forebay.model.table.TableId;
import dev.forebay.tableserver.segment.Segment;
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
public record Checkpoint(long index, long timeMicros, byte[] retries, Map<TableId, List<ShardImage>> tables) {
    private static final String KIND = "table server checkpoint";
    private static final int FORMAT_VERSION = 1;

    /** The state before any entry if there is no file. */
    public static Checkpoint read(Disk disk, Path file) {
        return CheckedFile.read(disk, file, KIND, FORMAT_VERSION)
                .map(payload -> decode(ByteBuffer.wrap(payload)))
                .orElseGet(() -> new Checkpoint(0, 0, new RetryMemory().encode(), Map.of()));
    }

    public void write(Disk disk, Path file) {
        int bytes = 24 + retries.length;
        for (List<ShardImage> shards : tables.values()) {
            bytes += 12
                    + shards.stream()
                            .mapToInt(shard -> 20 + 32 * shard.segments().size())
                            .sum();
        }
        ByteBuffer out = ByteBuffer.allocate(bytes);
        out.putLong(index)
                .putLong(timeMicros)
                .putInt(retries.length)
                .put(retries)
                .putInt(tables.size());
        tables.forEach((table, shards) -> {
            out.putLong(table.value()).putInt(shards.size());
            shards.forEach(shard -> encode(shard, out));
        });
        CheckedFile.write(disk, file, KIND, FORMAT_VERSION, out.array());
    }

    private static void encode(ShardImage shard, ByteBuffer out) {
        out.putLong(shard.sealedOffset())
                .putLong(shard.expiredThroughMicros())
                .putInt(shard.segments().size());
        for (Segment segment : shard.segments()) {
            out.putLong(segment.firstOffset()).putLong(segment.endOffset());
            out.putLong(segment.lastTimeMicros()).putLong(segment.fileBytes());
        }
    }

    private static Checkpoint decode(ByteBuffer in) {
        long index = in.getLong();
        long timeMicros = in.getLong();
        byte[] retries = new byte[in.getInt()];
        in.get(retries);
        Map<TableId, List<ShardImage>> tables = new HashMap<>();
        for (int count = in.getInt(); count > 0; count--) {
            TableId table = new TableId(in.getLong());
            ShardImage[] shards = new ShardImage[in.getInt()];
            Arrays.setAll(shards, shard -> decodeShard(shard, in));
            tables.put(table, List.of(shards));
        }
        return new Checkpoint(index, timeMicros, retries, tables);
    }

    private static ShardImage decodeShard(int shard, ByteBuffer in) {
        long sealedOffset = in.getLong();
        long expiredThroughMicros = in.getLong();
        Segment[] segments = new Segment[in.getInt()];
        Arrays.setAll(segments, unused -> new Segment(shard, in.getLong(), in.getLong(), in.getLong(), in.getLong()));
        return new ShardImage(sealedOffset, expiredThroughMicros, List.of(segments));
    }
}
