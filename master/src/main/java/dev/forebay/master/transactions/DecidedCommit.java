package dev.forebay.master.transactions;

import dev.forebay.model.table.TableId;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * A commit that some tables have yet to apply.
 *
 * @param number of the decision
 * @param transaction the number in its id
 */
public record DecidedCommit(long number, long transaction, List<TableId> tables) {
    /** For those of its tables that pass; empty if none does. */
    public Optional<DecidedCommit> narrowedTo(Predicate<TableId> kept) {
        List<TableId> left = tables.stream().filter(kept).toList();
        return left.isEmpty() ? Optional.empty() : Optional.of(new DecidedCommit(number, transaction, left));
    }
}
