package dev.forebay.cluster.balance;

import dev.forebay.model.service.ClusterStatus.Load;
import dev.forebay.model.table.TableId;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;

/** Each table's load, averaged over about a minute, which evens out the rise and fall of memory between flushes. */
public final class SmoothedLoads {
    private static final double HORIZON_SECONDS = 60;

    private final Map<TableId, Average> averages = new ConcurrentHashMap<>();

    private record Average(Load load, double seconds) {
        /** While there is little history, it is the plain mean of what there is. */
        Average with(Load sample, double sampleSeconds) {
            double share = sampleSeconds / (seconds + sampleSeconds);
            return new Average(
                    load.times(1 - share).plus(sample.times(share)),
                    Math.min(HORIZON_SECONDS, seconds + sampleSeconds));
        }
    }

    /** @param seconds that the sample covers; more than 0 */
    public void add(TableId table, Load sample, double seconds) {
        averages.compute(
                table, (id, known) -> (known == null ? new Average(Load.NONE, 0) : known).with(sample, seconds));
    }

    public Load of(TableId table) {
        Average average = averages.get(table);
        return average == null ? Load.NONE : average.load();
    }

    public void keepOnly(Predicate<TableId> exists) {
        averages.keySet().removeIf(exists.negate());
    }
}
