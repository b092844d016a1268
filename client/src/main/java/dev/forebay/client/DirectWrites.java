package dev.forebay.client;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.protobuf.ByteString;
import com.google.protobuf.UnsafeByteOperations;
import dev.forebay.client.wire.DirectWriteActions;
import dev.forebay.model.direct.DirectCommit;
import dev.forebay.model.direct.Effect;
import dev.forebay.model.direct.Epoch;
import dev.forebay.model.direct.Opening;
import dev.forebay.model.direct.StagedFile;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.service.DirectWriteService;
import dev.forebay.model.table.TableDefinition;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * How a batch job writes: one process begins, any number of tasks write files to the warehouse, and one call commits the
 * files that it names. So a task may fail, be repeated or run twice at once. For any number of threads. Each call is
 * repeated within the client's retry limit.
 */
public final class DirectWrites {
    private static final Logger LOG = LoggerFactory.getLogger(DirectWrites.class);

    private final Connection connection;

    DirectWrites(Connection connection) {
        this.connection = connection;
    }

    /** As {@link #begin(TableDefinition, Duration)}, with a time-out of a day. */
    public DirectWrite begin(TableDefinition table) {
        return begin(table, DirectWriteService.DEFAULT_TIMEOUT);
    }

    /** @param timeout within which it must commit, up to 7 days. After that its files are removed. */
    public DirectWrite begin(TableDefinition table, Duration timeout) {
        ByteString body = ByteString.copyFrom(DirectWriteActions.begin(table, timeout));
        return new DirectWrite(table, DirectWriteActions.openingIn(repeat(DirectWriteActions.BEGIN, body)));
    }

    /** For one attempt of one task. */
    public DirectWriter writer(DirectWrite write, FolderAccess access) {
        TableDefinition table = write.table();
        Opening opening = write.opening();
        StagingTarget target = new StagingTarget(opening, access, (file, content) -> {
            ByteString body = ByteString.copyFrom(DirectWriteActions.uploadLine(table, opening.id(), file));
            for (ByteBuffer part : content) {
                body = body.concat(UnsafeByteOperations.unsafeWrap(part));
            }
            repeat(DirectWriteActions.UPLOAD, body);
        });
        return new DirectWriter(table, opening.maxRowBytes(), target, connection.allocator());
    }

    /**
     * Makes the rows of these files durable and readable, all at once, and removes the write's other files. A repeat
     * does nothing. After {@code OUTCOME_UNKNOWN}, repeat it to find out; any other failure means that nothing is stored.
     *
     * @param files of one attempt of each task. Of two rows with one key and ordering value, the later here wins.
     */
    public void commit(DirectWrite write, List<StagedFile> files, Effect effect) {
        commit(write.table(), new DirectCommit(write.opening().id(), files, effect, Optional.empty()));
    }

    /** As {@link #commit(DirectWrite, List, Effect)}, but stores nothing if any write has committed this epoch or a later. */
    public void commit(DirectWrite write, List<StagedFile> files, Effect effect, Epoch epoch) {
        commit(write.table(), new DirectCommit(write.opening().id(), files, effect, Optional.of(epoch)));
    }

    /** Removes the write's files. It undoes no commit, and does not fail: a write that it cannot reach times out. */
    public void abort(DirectWrite write) {
        try {
            connection.act(
                    DirectWriteActions.ABORT,
                    ByteString.copyFrom(DirectWriteActions.abort(
                            write.table(), write.opening().id())));
        } catch (ForebayException failure) {
            LOG.debug("Write {} is left to time out", write.opening().id(), failure);
        }
    }

    private void commit(TableDefinition table, DirectCommit commit) {
        ByteString body = ByteString.copyFrom(DirectWriteActions.commit(table, commit));
        try {
            repeat(DirectWriteActions.COMMIT, body);
        } catch (ForebayException failure) {
            if (isVerdict(failure) && failure.code() != ErrorCode.CANCELLED && failure.code() != ErrorCode.INTERNAL) {
                throw failure;
            }
            throw new ForebayException(
                    ErrorCode.OUTCOME_UNKNOWN,
                    "Write %s to table %s may or may not be committed; repeat the call to find out. %s"
                            .formatted(commit.write(), table.name(), failure.getMessage()),
                    failure);
        }
    }

    /** The retry limit counts from the first failure, since a commit can take longer than that. */
    private JsonNode repeat(String action, ByteString body) {
        return Backoff.afterFirstFailure(
                connection.retryLimit(), () -> connection.act(action, body).get(0), failure -> !isVerdict(failure));
    }

    private static boolean isVerdict(ForebayException failure) {
        return !failure.isRetriable() || failure.code() == ErrorCode.CONFLICT;
    }
}
