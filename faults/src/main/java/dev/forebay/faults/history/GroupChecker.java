package dev.forebay.faults.history;

import dev.forebay.faults.history.Finding.Kind;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Holds a history against the promises of consumer groups. */
final class GroupChecker {
    private static final List<Long> ORIGIN = Collections.nCopies(Table.SHARDS, 0L);

    private record Reader(String client, Table table) {}

    private GroupChecker() {}

    /** A reader resumes at its last acknowledged commit, or at one that got no answer and may land at any time. */
    static List<Finding> checkOffsets(List<Operation> history) {
        List<Finding> findings = new ArrayList<>();
        Map<Reader, List<Long>> acknowledged = new HashMap<>();
        Map<Reader, List<List<Long>>> unanswered = new HashMap<>();
        for (Operation operation : history) {
            if (operation.action() instanceof Action.Commit commit) {
                Reader reader = new Reader(operation.client(), commit.table());
                if (operation.outcome() == Outcome.SUCCEEDED) {
                    acknowledged.put(reader, commit.offsets());
                } else if (operation.outcome() == Outcome.UNKNOWN) {
                    unanswered
                            .computeIfAbsent(reader, first -> new ArrayList<>())
                            .add(commit.offsets());
                }
            } else if (operation.action() instanceof Action.Resume resume) {
                Reader reader = new Reader(operation.client(), resume.table());
                List<Long> expected = acknowledged.getOrDefault(reader, ORIGIN);
                if (!resume.offsets().equals(expected)
                        && !unanswered.getOrDefault(reader, List.of()).contains(resume.offsets())) {
                    findings.add(new Finding(
                            Kind.WRONG_OFFSETS, "%s was committed before %s".formatted(expected, operation)));
                }
            }
        }
        return findings;
    }

    /** Each event before the copiers' offsets has one copy, and no other has any. */
    static List<Finding> checkCopies(Contents contents) {
        Map<Long, Long> copies = contents.changes().stream()
                .map(Change::entry)
                .filter(entry -> entry.table() == Table.COPIES)
                .collect(Collectors.groupingBy(Entry::key, Collectors.counting()));
        List<Finding> findings = new ArrayList<>();
        for (Change change : contents.changes()) {
            long reached = contents.copied().getOrDefault(change.shard(), 0L);
            long count = copies.getOrDefault(change.entry().key(), 0L);
            if (change.entry().table() == Table.EVENTS && count != (change.offset() < reached ? 1 : 0)) {
                findings.add(new Finding(
                        Kind.NOT_EXACTLY_ONCE,
                        "%s has %d copies, and the group is at %d".formatted(change, count, reached)));
            }
        }
        return findings;
    }
}
