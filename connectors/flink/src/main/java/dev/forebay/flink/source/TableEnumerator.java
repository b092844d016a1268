package dev.forebay.flink.source;

import dev.forebay.client.ForebayClient;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.plan.Lease;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.apache.flink.api.connector.source.SourceEvent;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.api.connector.source.SplitsAssignment;
import org.jspecify.annotations.Nullable;

/**
 * Plans the read once, and holds its lease. A bounded read hands out one split for each request. A stream deals all its
 * splits at once.
 */
final class TableEnumerator implements SplitEnumerator<TableSplit, SourcePlan> {
    private final SplitEnumeratorContext<TableSplit> context;
    private final SourceSpec spec;
    private final boolean checkpointed;
    private final ForebayClient client;
    private final Set<Integer> askingReaders = new TreeSet<>();
    private final Set<Integer> snapshotsRead = new HashSet<>();
    private final Deque<TableSplit> unassigned = new ArrayDeque<>();
    private SourcePlan plan;
    private Optional<Lease> lease = Optional.empty();

    TableEnumerator(
            SplitEnumeratorContext<TableSplit> context, SourceSpec spec, boolean checkpointed, SourcePlan plan) {
        if (plan.tableId() != spec.table().definition().id().value()) {
            throw new ForebayException(
                    ErrorCode.INVALID_ARGUMENT,
                    "The restored state is of another table than today's %s; start the job without it"
                            .formatted(spec.table().name()));
        }
        this.context = context;
        this.spec = spec;
        this.checkpointed = checkpointed;
        this.plan = plan;
        client = spec.table().connect();
    }

    @Override
    public void start() {
        if (plan.isPlanned()) {
            // Most of the lease may have passed while the job was down. Without its pin, the read still goes on.
            plan.lease()
                    .ifPresent(held -> context.callAsync(() -> client.plans().renew(held), (alive, failure) -> {}));
            begin(plan);
            return;
        }
        context.callAsync(() -> SourcePlan.make(spec, client.plans()), (made, failure) -> {
            if (failure != null) {
                throw ForebayException.from(failure);
            }
            begin(made);
        });
    }

    @Override
    public void handleSplitRequest(int reader, @Nullable String host) {
        askingReaders.add(reader);
        answerReaders();
    }

    @Override
    public void handleSourceEvent(int reader, SourceEvent event) {
        snapshotsRead.addAll(((SnapshotRead) event).splits());
        if (snapshotsRead.size() == plan.splitCount()) {
            release();
        }
    }

    /** Their reader asks again when it is back. */
    @Override
    public void addSplitsBack(List<TableSplit> splits, int reader) {
        unassigned.addAll(splits);
        askingReaders.remove(reader);
    }

    @Override
    public void addReader(int reader) {}

    @Override
    public SourcePlan snapshotState(long checkpointId) {
        return new SourcePlan(plan.tableId(), plan.splitCount(), List.copyOf(unassigned), lease);
    }

    /** Flink does not say whether the job is over. If it may be restored, the lease is left to run out. */
    @Override
    public void close() {
        try (client) {
            if (!checkpointed) {
                release();
            }
        }
    }

    private void begin(SourcePlan made) {
        plan = made;
        unassigned.addAll(made.unassigned());
        lease = made.lease();
        lease.ifPresent(client.plans()::keepAlive);
        answerReaders();
    }

    private void answerReaders() {
        if (plan.isPlanned()) {
            askingReaders.stream()
                    .filter(context.registeredReaders()::containsKey)
                    .forEach(this::answer);
            askingReaders.clear();
        }
    }

    private void answer(int reader) {
        if (spec.options().bounded() && !unassigned.isEmpty()) {
            context.assignSplit(unassigned.remove(), reader);
            return;
        }
        List<TableSplit> share = unassigned.stream()
                .filter(split -> split.number() % context.currentParallelism() == reader)
                .toList();
        if (!share.isEmpty()) {
            unassigned.removeAll(share);
            context.assignSplits(new SplitsAssignment<>(Map.of(reader, share)));
        }
        context.signalNoMoreSplits(reader);
    }

    private void release() {
        lease.ifPresent(client.plans()::release);
        lease = Optional.empty();
    }
}
