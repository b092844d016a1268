package dev.forebay.master;

import dev.forebay.disk.CheckedFile;
import dev.forebay.disk.Disk;
import dev.forebay.log.FileLog;
import dev.forebay.log.LogAddress;
import dev.forebay.log.WriteAheadLog;
import dev.forebay.master.MasterJson.Checkpoint;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;

/** Makes each decision durable and then applies it. A checkpoint now and then keeps the log, and the start, short. */
final class MasterLog implements AutoCloseable {
    static final long CHECKPOINT_AFTER_BYTES = 256 << 10;

    private static final String CHECKPOINT_KIND = "master checkpoint";

    private final Disk disk;
    private final Path checkpointFile;
    private final MasterState state;
    private final WriteAheadLog log;
    private final Backoff checkpointBackoff = new Backoff("write the master's checkpoint");

    MasterLog(Disk disk, Path folder) {
        this.disk = disk;
        checkpointFile = folder.resolve("checkpoint");
        Checkpoint checkpoint = CheckedFile.read(disk, checkpointFile, CHECKPOINT_KIND, MasterJson.VERSION)
                .map(MasterJson::readCheckpoint)
                .orElseGet(() -> new Checkpoint(0, MasterState.initial()));
        state = checkpoint.state();
        Path logFolder = folder.resolve("log");
        log = FileLog.opener(disk, logFolder).open(checkpoint.appliedIndex(), (address, payload) -> {
            byte[] bytes = new byte[payload.remaining()];
            payload.get(bytes);
            checkpoint.state().apply(MasterJson.readDecision(bytes, logFolder));
        });
    }

    MasterState state() {
        return state;
    }

    /** An interrupt does not end the wait, since the caller's next step depends on the outcome. */
    synchronized void decide(Decision decision) {
        long index = append(MasterJson.write(decision)).index();
        boolean applied = state.apply(decision);
        if (log.sizeBytes() >= CHECKPOINT_AFTER_BYTES && checkpointBackoff.isReady()) {
            checkpoint(index);
        }
        if (!applied) {
            throw new ForebayException(
                    ErrorCode.CONFLICT,
                    "The catalog changed before the step %s could take effect"
                            .formatted(decision.getClass().getSimpleName()));
        }
    }

    private LogAddress append(byte[] payload) {
        CompletableFuture<LogAddress> outcome = new CompletableFuture<>();
        log.append(ByteBuffer.wrap(payload), new WriteAheadLog.Listener() {
            @Override
            public void durable(LogAddress address) {
                outcome.complete(address);
            }

            @Override
            public void failed(ForebayException cause) {
                outcome.completeExceptionally(cause);
            }
        });
        try {
            return outcome.join();
        } catch (CompletionException e) {
            throw ForebayException.from(e);
        }
    }

    private void checkpoint(long index) {
        try {
            byte[] bytes = MasterJson.write(new Checkpoint(index, state));
            CheckedFile.write(disk, checkpointFile, CHECKPOINT_KIND, MasterJson.VERSION, bytes);
            log.discardThrough(index);
            checkpointBackoff.succeeded();
        } catch (ForebayException e) {
            checkpointBackoff.failed(e);
        }
    }

    /**
     * Call this before undoing anything because the state does not mention it. Once the log has stopped it may hold one
     * decision more than the state does, and only a restart can tell.
     */
    void checkStateIsCertain() {
        Optional<ForebayException> failure = log.failure();
        if (failure.isPresent()) {
            throw new ForebayException(failure.get().code(), failure.get().getMessage(), failure.get());
        }
    }

    Optional<ForebayException> failure() {
        return log.failure();
    }

    @Override
    public synchronized void close() {
        log.close();
    }
}
