package dev.forebay.master.consumers;

import static java.util.Objects.requireNonNull;

import dev.forebay.master.transactions.Ending;
import dev.forebay.master.transactions.Transactions;
import dev.forebay.model.consumers.CommittedOffset;
import dev.forebay.model.consumers.TableShard;
import dev.forebay.model.service.TransactionId;
import dev.forebay.model.table.TableId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * The offsets in transactions. Each takes effect with its transaction's commit, unless one that was given later already
 * has. It stays here until the transaction's rows can be read, since a reader that goes on from it may need them.
 */
final class StagedOffsets {
    /** Each group's in the order in which they were given. */
    private final Map<String, List<Staged>> byGroup = new TreeMap<>();

    private final Map<TransactionId, Set<String>> groupsByTransaction = new HashMap<>();
    private final Tally tally = new Tally();

    /** @param spent whether it has taken effect, or has been overtaken */
    record Staged(String group, TransactionId transaction, CommittedOffset offset, boolean spent) {
        TableShard place() {
            return offset.next().place();
        }

        Staged asSpent() {
            return new Staged(group, transaction, offset, true);
        }
    }

    Tally tally() {
        return tally;
    }

    List<Staged> of(String group) {
        return byGroup.getOrDefault(group, List.of());
    }

    List<Staged> all() {
        return byGroup.values().stream().flatMap(List::stream).toList();
    }

    Stream<Staged> in(TransactionId transaction) {
        return groupsByTransaction.getOrDefault(transaction, Set.of()).stream()
                .flatMap(group -> of(group).stream())
                .filter(staged -> staged.transaction().equals(transaction));
    }

    void add(Staged staged) {
        byGroup.computeIfAbsent(staged.group(), group -> new ArrayList<>()).add(staged);
        groupsByTransaction
                .computeIfAbsent(staged.transaction(), transaction -> new HashSet<>())
                .add(staged.group());
        tally.add(staged.offset().next());
    }

    void remove(String group, Predicate<Staged> unwanted) {
        List<Staged> own = byGroup.get(group);
        if (own != null) {
            own.stream()
                    .filter(unwanted)
                    .forEach(staged -> tally.remove(staged.offset().next()));
            own.removeIf(unwanted);
            byGroup.remove(group, List.of());
        }
    }

    void forget(TableId table) {
        List.copyOf(byGroup.keySet())
                .forEach(group -> remove(group, staged -> staged.place().table().equals(table)));
    }

    /** What waits for these shards will no longer take effect. */
    void overtake(String group, Set<TableShard> shards) {
        List<Staged> own = byGroup.get(group);
        if (own != null) {
            own.replaceAll(staged -> shards.contains(staged.place()) ? staged.asSpent() : staged);
        }
    }

    /** Follows the transactions that have been decided or finished since the last call. */
    void settle(Transactions transactions, OffsetBook book) {
        for (TransactionId id : List.copyOf(groupsByTransaction.keySet())) {
            if (transactions.undecided(id).isPresent()) {
                continue;
            }
            Set<String> groups = requireNonNull(groupsByTransaction.get(id));
            if (transactions.endingOf(id).equals(Optional.of(Ending.COMMITTED))) {
                groups.forEach(group -> takeEffect(group, id, book));
            }
            if (!transactions.isUnfinished(id.number())) {
                groups.forEach(
                        group -> remove(group, staged -> staged.transaction().equals(id)));
                groupsByTransaction.remove(id);
            }
        }
    }

    private void takeEffect(String group, TransactionId id, OffsetBook book) {
        List<Staged> own = of(group);
        Set<TableShard> decided = new HashSet<>();
        for (int nth = own.size() - 1; nth >= 0; nth--) {
            Staged staged = own.get(nth);
            if (staged.transaction().equals(id) && !staged.spent()) {
                book.put(group, staged.offset());
                decided.add(staged.place());
            }
            if (decided.contains(staged.place())) {
                own.set(nth, staged.asSpent());
            }
        }
    }
}
