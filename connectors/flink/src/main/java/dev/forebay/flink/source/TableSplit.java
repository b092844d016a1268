package dev.forebay.flink.source;

import dev.forebay.flink.state.StateFormat;
import dev.forebay.model.plan.ShardRange;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.List;
import org.apache.flink.api.connector.source.SourceSplit;

/**
 * What is left of one reader's unit of work: parts of the snapshot, and after them changes. A stream has one for each
 * shard, so that a key's row and its changes stay together and in order through any rescaling.
 *
 * @param parts splits of the read plan, as {@link Split#toBytes} gives them
 * @param rowsDone of the first part
 */
record TableSplit(int number, List<byte[]> parts, long rowsDone, List<ShardRange> changes) implements SourceSplit {
    @Override
    public String splitId() {
        return Integer.toString(number);
    }

    TableSplit afterRows(long rows) {
        return new TableSplit(number, parts, rows, changes);
    }

    TableSplit afterParts(int count) {
        return new TableSplit(number, parts.subList(count, parts.size()), 0, changes);
    }

    /** With a shard's changes read up to, and without, an offset. */
    TableSplit at(int shard, long offset) {
        return new TableSplit(
                number,
                parts,
                rowsDone,
                changes.stream()
                        .map(range -> range.shard() == shard
                                ? new ShardRange(
                                        shard, Math.max(range.from(), Math.min(offset, range.to())), range.to())
                                : range)
                        .toList());
    }

    boolean isDone() {
        return parts.isEmpty() && changes.stream().allMatch(range -> range.from() == range.to());
    }

    void write(DataOutput output) throws IOException {
        output.writeInt(number);
        StateFormat.writeList(parts, TableSplit::writePart, output);
        output.writeLong(rowsDone);
        StateFormat.writeList(changes, TableSplit::writeRange, output);
    }

    static TableSplit read(DataInput input) throws IOException {
        return new TableSplit(
                input.readInt(),
                StateFormat.readList(TableSplit::readPart, input),
                input.readLong(),
                StateFormat.readList(
                        range -> new ShardRange(range.readInt(), range.readLong(), range.readLong()), input));
    }

    private static void writePart(byte[] part, DataOutput output) throws IOException {
        output.writeInt(part.length);
        output.write(part);
    }

    private static byte[] readPart(DataInput input) throws IOException {
        byte[] part = new byte[input.readInt()];
        input.readFully(part);
        return part;
    }

    private static void writeRange(ShardRange range, DataOutput output) throws IOException {
        output.writeInt(range.shard());
        output.writeLong(range.from());
        output.writeLong(range.to());
    }
}
