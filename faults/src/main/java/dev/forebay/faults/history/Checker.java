package dev.forebay.faults.history;

import com.google.errorprone.annotations.FormatMethod;
import dev.forebay.faults.history.Finding.Kind;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * Holds a history against the promises. The final incremental view says in which order each key's writes took effect,
 * so no search is needed: every operation either fits that order and the clock, or is a finding.
 */
public final class Checker {
    private final List<Operation> history;
    private final Contents contents;
    private final Map<Entry, Operation> writes = new HashMap<>();
    private final Set<Entry> stored = new HashSet<>();
    private final Map<Change.Place, Entry> places = new HashMap<>();
    private final Map<Table, NavigableMap<Long, KeyVersions>> keys = new EnumMap<>(Table.class);
    private final List<Finding> findings = new ArrayList<>();

    private Checker(List<Operation> history, Contents contents) {
        this.history = history;
        this.contents = contents;
    }

    public static List<Finding> check(List<Operation> history, Contents contents) {
        Checker checker = new Checker(history, contents);
        checker.orderVersions();
        checker.checkChanges();
        checker.checkSnapshot();
        history.forEach(checker::checkOperation);
        checker.findings.addAll(GroupChecker.checkOffsets(history));
        checker.findings.addAll(GroupChecker.checkCopies(contents));
        return checker.findings;
    }

    private void orderVersions() {
        Map<Entry, Long> knownAt = new HashMap<>();
        for (Operation operation : history) {
            if (operation.action() instanceof Action.Write write) {
                write.entries().forEach(entry -> writes.put(entry, operation));
            }
            if (operation.outcome() == Outcome.SUCCEEDED) {
                entriesOf(operation.action()).forEach(entry -> knownAt.merge(entry, operation.end(), Math::min));
            }
        }
        for (Table table : Table.values()) {
            contents.changes().stream()
                    .filter(change -> change.entry().table() == table)
                    .sorted(Comparator.comparingLong(Change::offset))
                    .map(Change::entry)
                    .collect(Collectors.groupingBy(Entry::key))
                    .forEach((key, versions) -> keysOf(table).put(key, new KeyVersions(versions, knownAt)));
        }
    }

    private void checkChanges() {
        for (Change change : contents.changes()) {
            if (!stored.add(change.entry())) {
                report(Kind.DOUBLED, "%s is stored twice; written by %s", change, writeOf(change.entry()));
            }
            Entry other = places.putIfAbsent(change.place(), change.entry());
            if (other != null) {
                report(Kind.TWO_VALUES_AT_AN_OFFSET, "the final changes hold %s, and there also %s", change, other);
            }
            checkOrigin(change.entry(), Long.MAX_VALUE, "the final changes");
        }
        for (Change change : contents.changes()) {
            Change.Place before = new Change.Place(change.entry().table(), change.shard(), change.offset() - 1);
            if (change.offset() > 0 && !places.containsKey(before)) {
                report(Kind.BROKEN_SEQUENCE, "the final changes have a gap before %s", change);
            }
        }
    }

    private void checkSnapshot() {
        Set<Entry> fold = new HashSet<>();
        for (Table table : Table.values()) {
            for (KeyVersions key : keysOf(table).values()) {
                Entry last = key.versions().get(key.versions().size() - 1);
                if (!last.isDelete()) {
                    fold.add(last);
                }
            }
        }
        long total = 0;
        for (Entry row : contents.snapshot()) {
            if (!fold.remove(row)) {
                report(Kind.SNAPSHOT_IS_NOT_THE_FOLD, "the snapshot has %s more often than the fold", row);
            }
            total += row.table() == Table.CREDITS ? row.value() : row.table() == Table.DEBITS ? -row.value() : 0;
        }
        fold.forEach(row -> report(Kind.SNAPSHOT_IS_NOT_THE_FOLD, "the snapshot lacks %s", row));
        if (total != 0) {
            report(Kind.UNBALANCED_LEDGER, "the final ledger adds up to %s", total);
        }
    }

    private void checkOperation(Operation operation) {
        Action action = operation.action();
        if (action instanceof Action.Write write) {
            checkWrite(operation, write);
        } else if (action instanceof Action.Read read) {
            checkRead(operation, read);
        } else if (action instanceof Action.Follow follow) {
            checkFollow(operation, follow);
        } else if (action instanceof Action.Balance balance && balance.total() != 0) {
            report(Kind.UNBALANCED_LEDGER, "%s", operation);
        }
    }

    private void checkWrite(Operation operation, Action.Write write) {
        List<Entry> missing = write.entries().stream()
                .filter(entry -> !stored.contains(entry))
                .toList();
        if (!missing.isEmpty() && operation.outcome() == Outcome.SUCCEEDED) {
            report(Kind.LOST, "%s of %s", missing, operation);
        } else if (!missing.isEmpty() && missing.size() < write.entries().size()) {
            report(Kind.TORN, "only %s is missing of %s", missing, operation);
        }
        for (Entry entry : write.entries()) {
            KeyVersions key = keysOf(entry.table()).get(entry.key());
            if (key != null && key.wasReplacedBefore(entry, operation.start())) {
                report(Kind.LOST, "%s lies before a write that had ended when it began: %s", entry, operation);
            }
        }
    }

    private void checkRead(Operation operation, Action.Read read) {
        Map<Long, Entry> rows = new HashMap<>();
        for (Entry row : read.rows()) {
            if (rows.put(row.key(), row) != null) {
                report(Kind.DOUBLED, "the key of %s is twice in %s", row, operation);
            }
            checkSeen(row, operation);
        }
        keysOf(read.table()).subMap(read.first(), true, read.last(), true).forEach((key, versions) -> {
            Entry row = rows.get(key);
            if (row != null && versions.wasReplacedBefore(row, operation.start())) {
                report(Kind.STALE_READ, "%s had been replaced before %s", row, operation);
            } else if (row == null
                    && versions.existedBefore(operation.start())
                    && !mayBeDeletedBy(read.table(), key, operation.end())) {
                report(Kind.STALE_READ, "key %s was stored before, and is missing from, %s", key, operation);
            }
        });
    }

    private boolean mayBeDeletedBy(Table table, long key, long time) {
        Entry delete = Entry.deleteOf(table, key);
        Operation write = writes.get(delete);
        return write != null && write.start() < time && stored.contains(delete);
    }

    private void checkFollow(Operation operation, Action.Follow follow) {
        List<Long> next = new ArrayList<>(follow.from());
        for (Change change : follow.changes()) {
            long expected = next.set(change.shard(), change.offset() + 1);
            if (change.offset() != expected) {
                report(Kind.BROKEN_SEQUENCE, "%s came in place of offset %s in %s", change, expected, operation);
            }
            Entry other = places.putIfAbsent(change.place(), change.entry());
            if (other != null && !other.equals(change.entry())) {
                report(Kind.TWO_VALUES_AT_AN_OFFSET, "%s is elsewhere %s: %s", change, other, operation);
            }
            checkSeen(change.entry(), operation);
        }
    }

    private void checkSeen(Entry entry, Operation reader) {
        if (checkOrigin(entry, reader.end(), reader) && !stored.contains(entry)) {
            report(Kind.LOST, "%s is gone, but was read by %s", entry, reader);
        }
    }

    private boolean checkOrigin(Entry entry, long seenAt, Object reader) {
        Operation write = writes.get(entry);
        boolean accounted = write != null && write.outcome() != Outcome.FAILED && write.start() < seenAt;
        if (!accounted) {
            report(Kind.PHANTOM, "%s, written by %s, is in %s", entry, writeOf(entry), reader);
        }
        return accounted;
    }

    private String writeOf(Entry entry) {
        return Objects.toString(writes.get(entry), "nobody");
    }

    private NavigableMap<Long, KeyVersions> keysOf(Table table) {
        return keys.computeIfAbsent(table, first -> new TreeMap<>());
    }

    private static List<Entry> entriesOf(Action action) {
        if (action instanceof Action.Write write) {
            return write.entries();
        } else if (action instanceof Action.Read read) {
            return read.rows();
        } else if (action instanceof Action.Follow follow) {
            return follow.changes().stream().map(Change::entry).toList();
        }
        return List.of();
    }

    @FormatMethod
    private void report(Kind kind, String form, Object... parts) {
        findings.add(new Finding(kind, form.formatted(parts)));
    }
}
