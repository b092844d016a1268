package dev.forebay.tableserver.eventtime;

import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;

/**
 * All that a watermark needs to know of some rows.
 *
 * @param greatest by shard, the greatest event time that is not in the future
 * @param leastOnTime the least that was not late when the rows were counted; {@code Long.MAX_VALUE} if there is none
 */
public record Events(Map<Integer, Long> greatest, long leastOnTime, long late, long future) {
    public static final Events NONE = new Events(Map.of(), Long.MAX_VALUE, 0, 0);

    public Events plus(Events other) {
        if (other.equals(NONE) || equals(NONE)) {
            return equals(NONE) ? other : this;
        }
        Map<Integer, Long> both = new HashMap<>(greatest);
        other.greatest.forEach((shard, time) -> both.merge(shard, time, Math::max));
        return new Events(both, Math.min(leastOnTime, other.leastOnTime), late + other.late, future + other.future);
    }

    public int encodedBytes() {
        return 28 + 12 * greatest.size();
    }

    public void writeTo(ByteBuffer out) {
        out.putInt(greatest.size());
        greatest.forEach((shard, time) -> out.putInt(shard).putLong(time));
        out.putLong(leastOnTime).putLong(late).putLong(future);
    }

    public static Events read(ByteBuffer in) {
        Map<Integer, Long> greatest = new HashMap<>();
        for (int count = in.getInt(); count > 0; count--) {
            greatest.put(in.getInt(), in.getLong());
        }
        return new Events(greatest, in.getLong(), in.getLong(), in.getLong());
    }
}
