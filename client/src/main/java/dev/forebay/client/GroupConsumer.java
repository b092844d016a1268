package dev.forebay.client;

import dev.forebay.client.GroupEntry.Share;
import dev.forebay.client.wire.GroupActions;
import dev.forebay.model.consumers.GroupCaller;
import dev.forebay.model.consumers.Progress;
import dev.forebay.model.consumers.ShardOffset;
import dev.forebay.model.consumers.TableShard;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.plan.ShardRange;
import dev.forebay.model.service.Start;
import dev.forebay.model.service.Subscription;
import dev.forebay.model.table.TableDefinition;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.jspecify.annotations.Nullable;

/**
 * A member of a consumer group, which reads its share of one table's shards. It is for one thread at a time. Nothing is
 * committed unless it is asked for, and whoever reads a shard next begins at the last commit.
 */
public final class GroupConsumer implements AutoCloseable {
    /** A change ends a wait at once; this only bounds how late a rebalance is seen. */
    private static final long LONGEST_WAIT_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    private final GroupCalls calls;
    private final ConsumerSettings settings;
    private final TableDefinition table;
    private final GroupSession session;
    private final Consumer<GroupConsumer> onClose;
    private @Nullable Share share;
    private @Nullable Subscription changes;
    private boolean warned;
    private boolean hasUncommittedRows;

    /** When it last went back before rows that it had given. */
    private OptionalLong rewoundNanos = OptionalLong.empty();

    /** What {@link #poll} found. */
    public enum Poll {
        /** {@link #batch} holds at least one row. */
        BATCH,
        IDLE,
        /**
         * The shards are about to be shared out again. Commit now, or drop all that was made from rows since the last
         * commit: the next poll gives up every shard, and those rows will be read again.
         */
        REBALANCE
    }

    GroupConsumer(GroupCalls calls, ConsumerSettings settings, TableDefinition table, Consumer<GroupConsumer> onClose) {
        this.calls = calls;
        this.settings = settings;
        this.table = table;
        this.onClose = onClose;
        // A member that could never read must not take shards from the others.
        settings.selection().changeColumns(table);
        session = new GroupSession(calls, settings, table);
    }

    /** The first joins the group. Throws {@code POSITION_EXPIRED} rather than skip any change. */
    public Poll poll(Duration maxWait) {
        long waitNanos = Math.max(0, TimeUnit.NANOSECONDS.convert(maxWait));
        long began = System.nanoTime();
        session.beginPoll();
        try {
            while (true) {
                Poll found =
                        pollOnce(Math.max(0, Math.min(LONGEST_WAIT_NANOS, waitNanos - (System.nanoTime() - began))));
                if (found != Poll.IDLE || System.nanoTime() - began >= waitNanos) {
                    return found;
                }
            }
        } finally {
            session.endPoll();
        }
    }

    /** After a poll that gave {@code BATCH}, and until the next. The consumer owns it. Each shard's rows are in order. */
    public VectorSchemaRoot batch() {
        if (changes == null) {
            throw new ForebayException(ErrorCode.INVALID_ARGUMENT, "There is no batch: the last poll gave none");
        }
        return changes.batch();
    }

    /** Those that it reads now, sorted. */
    public List<Integer> shards() {
        return share == null ? List.of() : share.shards();
    }

    /**
     * Durably moves the group past all that this consumer has polled. If its shards have gone to others, it stores
     * nothing and gives {@code STALE_GENERATION} or {@code UNKNOWN_MEMBER}; then just poll on.
     */
    public void commit() {
        withOffsets((caller, offsets) -> calls.ask(GroupActions.COMMIT, new GroupActions.Commit(caller, offsets)));
    }

    /**
     * As {@link #commit}, but takes effect with the transaction's rows or not at all. A failure aborts the transaction.
     * If it is not committed, for whatever reason, call {@link #rewind}.
     */
    public void commitIn(Transaction transaction) {
        transaction.include(() -> {
            if (rewoundNanos.isPresent() && transaction.hasRowsFromBefore(rewoundNanos.getAsLong())) {
                throw new ForebayException(
                        ErrorCode.STALE_GENERATION,
                        "Transaction %s was aborted: it has rows from before group '%s' rebalanced or was rewound, whose input will be read again"
                                .formatted(transaction.id(), settings.group()));
            }
            withOffsets((caller, offsets) ->
                    calls.ask(GroupActions.COMMIT_IN, new GroupActions.CommitIn(transaction.id(), caller, offsets)));
        });
    }

    /** The next poll goes on from the committed offsets. */
    public void rewind() {
        if (hasUncommittedRows) {
            rewoundNanos = OptionalLong.of(System.nanoTime());
            hasUncommittedRows = false;
        }
        if (changes != null) {
            changes.close();
            changes = null;
        }
    }

    /** Commits nothing, and leaves the group unless it is a static member. */
    @Override
    public void close() {
        rewind();
        share = null;
        session.close();
        onClose.accept(this);
    }

    /** As {@link #close}, from any thread. The batch stays for its reader to free. */
    void stop() {
        session.close();
    }

    private Poll pollOnce(long waitNanos) {
        if (share != null && session.awaitEnding(0)) {
            warned = !warned;
            if (warned) {
                return Poll.REBALANCE;
            }
            rewind();
            share = null;
            session.release();
        }
        if (share == null) {
            share = session.take(waitNanos);
            return Poll.IDLE;
        }
        if (changes == null && !share.shards().isEmpty()) {
            changes = open(share);
        }
        if (changes == null) {
            session.awaitEnding(waitNanos);
            return Poll.IDLE;
        }
        boolean found = changes.poll(Duration.ofNanos(waitNanos)) == Subscription.Poll.BATCH;
        hasUncommittedRows |= found;
        return found ? Poll.BATCH : Poll.IDLE;
    }

    /** Null while a transaction may yet move the group on in one of the shards, or if the share has ended. */
    private @Nullable Subscription open(Share own) {
        Progress progress = calls.progress(settings.group());
        if (own.shards().stream().map(this::place).anyMatch(progress.unsettled()::contains)) {
            return null;
        }
        TableDefinition latest = calls.latest(table);
        Map<Integer, Long> from = new HashMap<>();
        Map<TableShard, ShardOffset> committed = progress.byShard();
        own.shards()
                .forEach(shard -> Optional.ofNullable(committed.get(place(shard)))
                        .ifPresent(next -> from.put(shard, next.offset())));
        List<Integer> fresh =
                own.shards().stream().filter(shard -> !from.containsKey(shard)).toList();
        if (!fresh.isEmpty()) {
            List<ShardOffset> first = GroupCalls.offsetsAt(calls.position(latest, settings.start()), fresh);
            if (settings.start() != Start.Named.EARLIEST && !pin(own, first)) {
                return null;
            }
            first.forEach(next -> from.put(next.shard(), next.offset()));
        }
        List<ShardRange> ranges = from.entrySet().stream()
                .map(shard -> new ShardRange(shard.getKey(), shard.getValue(), ShardRange.ENDLESS))
                .toList();
        return calls.repeat(() -> calls.plans().subscribe(latest, ranges, settings.selection(), false));
    }

    /** Commits where the group begins, or a rebalance before its first commit would move "latest" past unread rows. */
    private boolean pin(Share own, List<ShardOffset> first) {
        try {
            calls.ask(GroupActions.COMMIT, new GroupActions.Commit(own.caller(), first));
            return true;
        } catch (ForebayException error) {
            if (!GroupSession.endsShare(error)) {
                throw error;
            }
            session.endShare();
            return false;
        }
    }

    private void withOffsets(BiConsumer<GroupCaller, List<ShardOffset>> commit) {
        if (share == null || changes == null) {
            return;
        }
        try {
            commit.accept(
                    share.caller(), GroupCalls.offsetsAt(changes.position().orElseThrow(), share.shards()));
            hasUncommittedRows = false;
        } catch (ForebayException error) {
            if (GroupSession.endsShare(error)) {
                session.endShare();
            }
            throw error;
        }
    }

    private TableShard place(int shard) {
        return new TableShard(table.id(), shard);
    }
}
