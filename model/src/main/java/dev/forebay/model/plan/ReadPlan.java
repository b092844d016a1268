package dev.forebay.model.plan;

import dev.forebay.model.table.Position;
import java.util.List;

/**
 * A pinned read, divided. The rows of all the splits together are exactly those that the same SELECT gives.
 *
 * @param position where the changes go on, with no gap and no repeat. The lease keeps those changes too.
 * @param splits none if no row can match
 */
public record ReadPlan(Lease lease, Position position, List<Split> splits) {
    public ReadPlan {
        splits = List.copyOf(splits);
    }

    /** Of what is left after pruning. */
    public Statistics statistics() {
        return new Statistics(
                splits.stream().mapToLong(Split::rows).sum(),
                splits.stream().mapToLong(Split::bytes).sum());
    }
}
