package dev.forebay.log.raft;

import static java.util.Objects.requireNonNull;

import dev.forebay.disk.DiskErrors;
import dev.forebay.model.error.ForebayException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Collection;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.proto.RaftProtos.RaftConfigurationProto;
import org.apache.ratis.protocol.Message;
import org.apache.ratis.protocol.RaftGroupId;
import org.apache.ratis.protocol.exceptions.StateMachineException;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.storage.RaftStorage;
import org.apache.ratis.statemachine.SnapshotInfo;
import org.apache.ratis.statemachine.TransactionContext;
import org.apache.ratis.statemachine.impl.BaseStateMachine;
import org.apache.ratis.util.LifeCycle;
import org.jspecify.annotations.Nullable;

/**
 * One replica as Ratis sees it, from its opening to its closing. It applies nothing but checkpoints: entries mean
 * something only to a leader, which reads them from the log.
 */
final class LogStateMachine extends BaseStateMachine {
    private final ReplicaFolder folder;
    private final Checkpoints checkpoints;
    private final Runnable roleChanged;
    private final AtomicReference<ForebayException> failure = new AtomicReference<>();
    private volatile RaftServer.@Nullable Division division;
    private volatile boolean installing;
    private volatile long cutIndex = -1;

    /** @param roleChanged called under Ratis's locks */
    LogStateMachine(ReplicaFolder folder, Checkpoints checkpoints, Runnable roleChanged) {
        this.folder = folder;
        this.checkpoints = checkpoints;
        this.roleChanged = roleChanged;
    }

    ReplicaFolder folder() {
        return folder;
    }

    Checkpoints checkpoints() {
        return checkpoints;
    }

    RaftServer.Division division() {
        return requireNonNull(division);
    }

    /** Ratis leaves a replica that failed to start as it is, with its folder locked. */
    void abandon() throws IOException {
        RaftServer.Division started = division;
        if (started != null) {
            started.close();
        }
    }

    /** Why this replica must be closed, if it must. */
    Optional<ForebayException> failure() {
        return Optional.ofNullable(failure.get());
    }

    ForebayException fail(String action, Throwable cause) {
        ForebayException described = cause instanceof IOException io
                ? DiskErrors.describe(action, folder.root(), innermost(io))
                : ForebayException.from(cause);
        failure.compareAndSet(null, described);
        return described;
    }

    /** Ratis wraps what the system said in messages that name only its own classes. */
    private static IOException innermost(IOException failure) {
        IOException innermost = failure;
        for (Throwable cause = failure.getCause(); cause != null; cause = cause.getCause()) {
            if (cause instanceof IOException io) {
                innermost = io;
            }
        }
        return innermost;
    }

    boolean isInstalling() {
        return installing;
    }

    /** No file is left that ends at or before this Raft entry. */
    long cutIndex() {
        return cutIndex;
    }

    /** Removes the files that the checkpoint stands for. */
    void cut() {
        long index = checkpoints.snapshotIndex();
        if (index > cutIndex) {
            division().getRaftLog().purge(index).orTimeout(1, TimeUnit.MINUTES).join();
            cutIndex = index;
        }
    }

    @Override
    public void initialize(RaftServer server, RaftGroupId group, RaftStorage storage) throws IOException {
        super.initialize(server, group, storage);
        division = server.getDivision(group);
        folder.disk().syncFolder(folder.root());
        startFromCheckpoint();
    }

    @Override
    public TransactionContext preAppendTransaction(TransactionContext transaction) throws IOException {
        if (transaction.getClientRequest().getMessage() instanceof Proposal proposal
                && proposal.admitIn(division().getInfo().getCurrentTerm())) {
            return transaction;
        }
        throw new StateMachineException("Only the journal of this term may write", false);
    }

    @Override
    public CompletableFuture<Message> applyTransaction(TransactionContext transaction) {
        LogEntryProto entry = transaction.getLogEntry();
        try {
            ByteBuffer bytes = entry.getStateMachineLogEntry().getLogData().asReadOnlyByteBuffer();
            Frame frame = Frame.parse(bytes.slice(), folder.root());
            if (frame.kind() == Frame.Kind.CHECKPOINT_PART) {
                store(entry.getIndex(), frame);
            }
        } catch (IOException | RuntimeException e) {
            fail("write a checkpoint in", e);
        }
        updateLastAppliedTermIndex(entry.getTerm(), entry.getIndex());
        return failure()
                .map(CompletableFuture::<Message>failedFuture)
                .orElseGet(() -> CompletableFuture.completedFuture(Message.EMPTY));
    }

    private synchronized void store(long index, Frame part) throws IOException {
        if (!installing && failure.get() == null) {
            checkpoints.add(index, part);
        }
    }

    /** Called before each sync of the log. */
    @Override
    public CompletableFuture<Void> flush(long index) {
        try {
            folder.syncNewNames();
            return CompletableFuture.completedFuture(null);
        } catch (IOException e) {
            return CompletableFuture.failedFuture(e);
        }
    }

    /** The only question that a replica is asked is how far it has cut. */
    @Override
    public CompletableFuture<Message> queryStale(Message request, long minIndex) {
        return CompletableFuture.completedFuture(Message.valueOf(Long.toString(cutIndex)));
    }

    @Override
    public @Nullable SnapshotInfo getLatestSnapshot() {
        return checkpoints.latest().map(Checkpoints.Saved::snapshot).orElse(null);
    }

    /** Ratis is about to put the leader's checkpoint in the place of ours. */
    @Override
    public synchronized void pause() {
        installing = true;
        try {
            checkpoints.syncIncoming();
        } catch (IOException e) {
            throw fail("write a checkpoint in", e);
        }
    }

    @Override
    public synchronized void reinitialize() throws IOException {
        folder.disk().syncFolder(folder.root());
        checkpoints.reload();
        folder.disk().delete(folder.incoming());
        startFromCheckpoint();
        installing = false;
    }

    @Override
    public LifeCycle.State getLifeCycleState() {
        return installing ? LifeCycle.State.PAUSED : LifeCycle.State.RUNNING;
    }

    @Override
    public void notifyLogFailed(Throwable cause, @Nullable LogEntryProto entry) {
        fail("write the replicated log", cause);
    }

    /** A replica that could not store its peers must stop before a checkpoint lets the entry that names them go. */
    @Override
    public void notifyConfigurationChanged(long term, long index, RaftConfigurationProto peers) {
        try {
            folder.keepConfiguration(LogEntryProto.newBuilder()
                    .setTerm(term)
                    .setIndex(index)
                    .setConfigurationEntry(peers)
                    .build()
                    .toByteArray());
        } catch (IOException e) {
            fail("write the replicated log", e);
        }
    }

    @Override
    public void notifyLeaderReady() {
        roleChanged.run();
    }

    @Override
    public void notifyNotLeader(Collection<TransactionContext> pending) {
        roleChanged.run();
    }

    @Override
    public void close() throws IOException {
        checkpoints.close();
    }

    private void startFromCheckpoint() {
        checkpoints
                .latest()
                .ifPresent(saved -> setLastAppliedTermIndex(saved.snapshot().getTermIndex()));
    }
}
