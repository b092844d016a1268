package dev.forebay.faults.history;

import static dev.forebay.faults.history.Outcome.FAILED;
import static dev.forebay.faults.history.Outcome.SUCCEEDED;
import static dev.forebay.faults.history.Outcome.UNKNOWN;
import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.faults.history.Finding.Kind;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Each test plants one fault in a sound history, which ends at time 100. */
class CheckerTest {
    private static final Entry EVENT = new Entry(Table.EVENTS, 40, 10);
    private static final Entry OLD = new Entry(Table.REGISTERS, 0, 11);
    private static final Entry NEW = new Entry(Table.REGISTERS, 0, 12);
    private static final Entry DEBIT = new Entry(Table.DEBITS, 52, 13);
    private static final Entry CREDIT = new Entry(Table.CREDITS, 52, 13);
    private static final Entry REMOVED = new Entry(Table.REGISTERS, 56, 14);
    private static final Entry REMOVAL = Entry.deleteOf(Table.REGISTERS, 56);
    private static final Entry NEXT_EVENT = new Entry(Table.EVENTS, 60, 15);
    private static final Entry NEWEST = new Entry(Table.REGISTERS, 0, 16);

    private final List<Operation> history = new ArrayList<>();
    private final List<Entry> snapshot = new ArrayList<>();
    private final List<Change> changes = new ArrayList<>();
    private final Map<Integer, Long> copied = new HashMap<>();

    @BeforeEach
    void recordASoundHistory() {
        write(0, 10, SUCCEEDED, EVENT);
        write(10, 20, SUCCEEDED, OLD);
        write(30, 40, SUCCEEDED, NEW);
        write(40, 50, SUCCEEDED, DEBIT, CREDIT);
        write(50, 60, SUCCEEDED, REMOVED);
        write(70, 80, SUCCEEDED, REMOVAL);
        List.of(EVENT, OLD, NEW, DEBIT, CREDIT, REMOVED, REMOVAL).forEach(this::store);
        read(5, 15, Table.EVENTS);
        read(35, 45, Table.REGISTERS, OLD);
        read(65, 75, Table.REGISTERS, NEW);
        read(75, 85, Table.REGISTERS, NEW, REMOVED);
        follow(0, new Change(EVENT, 0, 0));
        history.add(new Operation("ledger", 90, 100, SUCCEEDED, new Action.Balance(0), ""));
    }

    @Test
    void aSoundHistoryHasNoFindings() {
        assertThat(findings()).isEmpty();
    }

    @Test
    void anUnknownWriteMayLandLateOrNever() {
        write(0, 5, UNKNOWN, NEWEST);
        write(0, 5, UNKNOWN, NEXT_EVENT);
        read(110, 120, Table.REGISTERS, NEW);
        store(NEWEST);
        assertThat(findings()).isEmpty();
    }

    @Test
    void anAcknowledgedWriteIsLost() {
        write(110, 120, SUCCEEDED, NEXT_EVENT);
        assertOnly(Kind.LOST, "events[60]=15");
    }

    @Test
    void anUnknownWriteIsReadAndThenLost() {
        write(110, 120, UNKNOWN, NEXT_EVENT);
        read(130, 140, Table.EVENTS, EVENT, NEXT_EVENT);
        assertOnly(Kind.LOST, "is gone, but was read");
    }

    @Test
    void anEarlierWriteReplacesALaterOne() {
        write(0, 5, SUCCEEDED, NEWEST);
        store(NEWEST);
        assertThat(findings())
                .anyMatch(found -> found.kind() == Kind.LOST && found.evidence().contains("lies before"));
    }

    @Test
    void aWriteIsStoredTwice() {
        changes.add(new Change(EVENT, 1, 0));
        assertOnly(Kind.DOUBLED, "stored twice");
    }

    @Test
    void aRowIsReadTwice() {
        read(110, 120, Table.EVENTS, EVENT, EVENT);
        assertOnly(Kind.DOUBLED, "is twice in");
    }

    @Test
    void aFailedWriteIsStored() {
        write(110, 120, FAILED, NEXT_EVENT);
        store(NEXT_EVENT);
        assertOnly(Kind.PHANTOM, "the final changes");
    }

    @Test
    void anAbortedWriteIsReadBeforeItVanishes() {
        Entry debit = new Entry(Table.DEBITS, 60, 15);
        write(110, 140, FAILED, debit, new Entry(Table.CREDITS, 60, 15));
        read(120, 130, Table.DEBITS, DEBIT, debit);
        assertOnly(Kind.PHANTOM, "debits[60]=15");
    }

    @Test
    void aRowComesFromNowhere() {
        read(110, 120, Table.EVENTS, EVENT, NEXT_EVENT);
        assertOnly(Kind.PHANTOM, "written by nobody");
    }

    @Test
    void aPartOfAWriteIsStored() {
        write(110, 120, UNKNOWN, NEXT_EVENT, new Entry(Table.EVENTS, 61, 15));
        store(NEXT_EVENT);
        assertOnly(Kind.TORN, "events[61]=15");
    }

    @Test
    void aSubscriberSeesAnotherValueAtAnOffset() {
        write(0, 20, SUCCEEDED, NEXT_EVENT);
        store(NEXT_EVENT);
        follow(0, new Change(NEXT_EVENT, 0, 0));
        assertOnly(Kind.TWO_VALUES_AT_AN_OFFSET, "is elsewhere events[40]=10");
    }

    @Test
    void aSubscriberSkipsAnOffset() {
        write(0, 20, SUCCEEDED, NEXT_EVENT);
        store(NEXT_EVENT);
        follow(0, new Change(NEXT_EVENT, 0, 1));
        assertOnly(Kind.BROKEN_SEQUENCE, "in place of offset 0");
    }

    @Test
    void aReadGivesAReplacedValue() {
        read(41, 45, Table.REGISTERS, OLD);
        assertOnly(Kind.STALE_READ, "registers[0]=11 had been replaced");
    }

    @Test
    void aReadMissesAnAcknowledgedRow() {
        read(11, 15, Table.EVENTS);
        assertOnly(Kind.STALE_READ, "key 40");
    }

    @Test
    void aReadGivesADeletedRow() {
        read(81, 85, Table.REGISTERS, NEW, REMOVED);
        assertOnly(Kind.STALE_READ, "registers[56]=14");
    }

    @Test
    void aReadGoesBackBehindAnotherRead() {
        write(110, 120, UNKNOWN, NEWEST);
        store(NEWEST);
        read(130, 140, Table.REGISTERS, NEWEST);
        read(150, 160, Table.REGISTERS, NEW);
        assertOnly(Kind.STALE_READ, "registers[0]=12");
    }

    @Test
    void aQuerySeesHalfOfATransfer() {
        history.add(new Operation("ledger", 42, 48, SUCCEEDED, new Action.Balance(13), ""));
        assertOnly(Kind.UNBALANCED_LEDGER, "total=13");
    }

    @Test
    void halfOfATransferStays() {
        Entry debit = new Entry(Table.DEBITS, 60, 15);
        write(110, 120, UNKNOWN, debit, new Entry(Table.CREDITS, 60, 15));
        store(debit);
        assertThat(findings()).extracting(Finding::kind).containsExactly(Kind.UNBALANCED_LEDGER, Kind.TORN);
    }

    @Test
    void theSnapshotLacksARow() {
        snapshot.remove(EVENT);
        assertOnly(Kind.SNAPSHOT_IS_NOT_THE_FOLD, "lacks events[40]=10");
    }

    @Test
    void theSnapshotKeepsADeletedRow() {
        snapshot.add(REMOVED);
        assertOnly(Kind.SNAPSHOT_IS_NOT_THE_FOLD, "has registers[56]=14");
    }

    @Test
    void aReaderResumesAtItsLastCommitOrAtAnUnansweredOne() {
        resume(0);
        commit(UNKNOWN, 1);
        commit(SUCCEEDED, 2);
        resume(2);
        resume(1);
        assertThat(findings()).isEmpty();
    }

    @Test
    void anAcknowledgedCommitIsLost() {
        commit(SUCCEEDED, 1);
        commit(SUCCEEDED, 2);
        resume(1);
        assertOnly(Kind.WRONG_OFFSETS, "[2, 0] was committed");
    }

    @Test
    void anEventIsPassedWithNoCopy() {
        copied.put(0, 1L);
        assertOnly(Kind.NOT_EXACTLY_ONCE, "has 0 copies");
    }

    @Test
    void aCopyIsStoredWithoutItsOffset() {
        copy(20);
        assertOnly(Kind.NOT_EXACTLY_ONCE, "has 1 copies, and the group is at 0");
    }

    @Test
    void anEventIsCopiedTwice() {
        copied.put(0, 1L);
        copy(20);
        assertThat(findings()).isEmpty();
        copy(21);
        assertOnly(Kind.NOT_EXACTLY_ONCE, "has 2 copies");
    }

    private void copy(long write) {
        Entry copy = new Entry(Table.COPIES, EVENT.key(), write);
        write(110, 120, SUCCEEDED, copy);
        store(copy);
    }

    private void commit(Outcome outcome, long offset) {
        history.add(
                new Operation("member", 90, 100, outcome, new Action.Commit(Table.EVENTS, List.of(offset, 0L)), ""));
    }

    private void resume(long offset) {
        history.add(
                new Operation("member", 90, 100, SUCCEEDED, new Action.Resume(Table.EVENTS, List.of(offset, 0L)), ""));
    }

    private void write(long start, long end, Outcome outcome, Entry... entries) {
        history.add(new Operation("writer", start, end, outcome, new Action.Write(List.of(entries)), ""));
    }

    private void read(long start, long end, Table table, Entry... rows) {
        history.add(new Operation("reader", start, end, SUCCEEDED, new Action.Read(table, 0, 99, List.of(rows)), ""));
    }

    private void follow(long from, Change change) {
        Action batch = new Action.Follow(change.entry().table(), List.of(from), List.of(change));
        history.add(new Operation("subscriber", 90, 100, SUCCEEDED, batch, ""));
    }

    private void store(Entry entry) {
        long offset = changes.stream()
                .filter(change -> change.entry().table() == entry.table())
                .count();
        changes.add(new Change(entry, 0, offset));
        snapshot.removeIf(row -> row.table() == entry.table() && row.key() == entry.key());
        if (!entry.isDelete()) {
            snapshot.add(entry);
        }
    }

    private List<Finding> findings() {
        return Checker.check(history, new Contents(snapshot, changes, copied));
    }

    private void assertOnly(Kind kind, String evidence) {
        assertThat(findings()).singleElement().satisfies(finding -> {
            assertThat(finding.kind()).isEqualTo(kind);
            assertThat(finding.evidence()).contains(evidence);
        });
    }
}
