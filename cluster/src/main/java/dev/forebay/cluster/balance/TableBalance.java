package dev.forebay.cluster.balance;

import dev.forebay.model.service.ClusterStatus.Load;
import dev.forebay.model.table.TableId;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;

/**
 * Weighs tables and groups, and picks moves. A table's weight is the sum of its shares of the cluster's writes, memory
 * and reads, so all the tables together weigh 3 at most.
 */
public final class TableBalance {
    public static final double WEIGHT_OF_ALL = 3;

    private final List<Placed> tables;
    private final Care care;
    private final Load total;

    /** A table, where it is, and its smoothed load. */
    public record Placed(TableId table, int group, Load load) {}

    public record Move(TableId table, int from, int to) {}

    /** How small an imbalance is worth a move. */
    public enum Care {
        UNASKED(0.1, 1),
        ASKED(0.02, 0.001);

        private final double leastGain;
        private final double floor;

        Care(double leastGain, double floor) {
            this.leastGain = leastGain;
            this.floor = floor;
        }
    }

    public TableBalance(List<Placed> tables, Care care) {
        this.tables = tables;
        this.care = care;
        total = tables.stream().map(Placed::load).reduce(Load.NONE, Load::plus);
    }

    /** Shares are of a least total, so that all of a trifling load still weighs next to nothing. */
    public double weightOf(Load load) {
        return load.writtenBytesPerSecond() / Math.max(total.writtenBytesPerSecond(), care.floor * (1 << 20))
                + load.memoryBytes() / Math.max(total.memoryBytes(), care.floor * (256 << 20))
                + (load.readsPerSecond() + load.readers())
                        / Math.max(total.readsPerSecond() + total.readers(), care.floor * 100);
    }

    public Map<Integer, Double> weightsOf(Collection<Integer> groups) {
        Map<Integer, Double> weights = new TreeMap<>();
        groups.forEach(group -> weights.put(group, 0.0));
        tables.forEach(table -> weights.computeIfPresent(table.group(), (group, sum) -> sum + weightOf(table.load())));
        return weights;
    }

    /**
     * The move to the lightest group that evens out the most. The heavier of the two groups must end up lighter by a
     * margin than the heavier was before, so a steady load settles, and noise moves nothing back. Where the groups are
     * far apart, a table that is lighter than the margin may go too, or many small tables would never spread.
     */
    public Optional<Move> next(Set<Integer> groups, Predicate<TableId> movable) {
        Map<Integer, Double> weights = weightsOf(groups);
        Map.Entry<Integer, Double> lightest =
                weights.entrySet().stream().min(Map.Entry.comparingByValue()).orElse(null);
        if (lightest == null) {
            return Optional.empty();
        }
        double margin = care.leastGain * WEIGHT_OF_ALL / Math.max(WEIGHT_OF_ALL, groups.size());
        Move best = null;
        double bestGain = 0;
        for (Placed table : tables) {
            double gap = weights.getOrDefault(table.group(), 0.0) - lightest.getValue();
            double weight = weightOf(table.load());
            double gain = weight * (gap - weight);
            if (gap - weight > margin
                    && gap > 2 * margin
                    && weight > margin / 100
                    && gain > bestGain
                    && movable.test(table.table())) {
                best = new Move(table.table(), table.group(), lightest.getKey());
                bestGain = gain;
            }
        }
        return Optional.ofNullable(best);
    }

    /** The group for one more table. Nothing is known of that table's load, so among groups that weigh about the same it is the emptiest. */
    public static Optional<Integer> roomiest(
            Collection<Integer> groups, Map<Integer, Double> weights, Map<Integer, Long> tableCounts) {
        double least = groups.stream()
                .mapToDouble(group -> weights.getOrDefault(group, 0.0))
                .min()
                .orElse(0);
        return groups.stream()
                .filter(group -> weights.getOrDefault(group, 0.0) <= least + 2 * Care.UNASKED.leastGain)
                .min(Comparator.comparingLong((Integer group) -> tableCounts.getOrDefault(group, 0L))
                        .thenComparingInt(group -> group));
    }
}
