package dev.forebay.worker.remote;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import dev.forebay.lake.DataFile;
import dev.forebay.lake.LakeJson;
import dev.forebay.lake.Rewrite;
import dev.forebay.master.jobs.Lease;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.DefinitionJson;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a worker process and the master say to each other: one JSON object each way, in a POST to a route. */
final class Messages {
    static final String MEDIA_TYPE = "application/json";
    static final int MOST_BYTES = 16 << 20;

    static final String HELLO = "/worker/v1/hello";
    static final String TAKE = "/worker/v1/take";
    static final String RENEW = "/worker/v1/renew";
    static final String DONE = "/worker/v1/done";
    static final String FAILED = "/worker/v1/failed";

    private Messages() {}

    /** @param servers the ports for workers of the cluster's table servers; none on a single node */
    record Welcome(String warehouse, List<URI> servers) {}

    record Take(String worker, int leastThreads, long waitMillis) {}

    record Offer(@Nullable Granted lease, List<URI> servers) {}

    /** @param warehouse told with each lease, since the master may have restarted with another */
    record Granted(String id, String warehouse, JsonNode table, Rewrite.Task task, long termMillis) {
        static Granted of(Lease lease, String warehouse) {
            return new Granted(
                    lease.id(),
                    warehouse,
                    DefinitionJson.write(lease.table()),
                    lease.task(),
                    lease.term().toMillis());
        }

        Lease toLease() {
            return new Lease(id, DefinitionJson.read(table), task, Duration.ofMillis(termMillis));
        }
    }

    record Renew(String lease) {}

    record Renewed(boolean held) {}

    record Done(String lease, List<DataFile> staged) {}

    record Failed(String lease, Failure failure) {}

    /** Also the body of every answer other than 200. */
    record Failure(ErrorCode code, String message) {
        private static final int LONGEST_MESSAGE = 2000;

        static Failure of(ForebayException cause) {
            return new Failure(cause.code(), cause.getMessage());
        }

        ForebayException toException() {
            return new ForebayException(
                    requireNonNull(code), message.substring(0, Math.min(message.length(), LONGEST_MESSAGE)));
        }
    }

    static <T> T read(InputStream body, Class<T> type) throws IOException {
        byte[] bytes = body.readNBytes(MOST_BYTES + 1);
        if (bytes.length > MOST_BYTES) {
            throw new ForebayException(
                    ErrorCode.LIMIT_EXCEEDED,
                    "A message between a worker and the master holds at most %d MiB".formatted(MOST_BYTES >> 20));
        }
        try {
            return requireNonNull(LakeJson.read(bytes, type));
        } catch (RuntimeException malformed) {
            throw new ForebayException(
                    ErrorCode.INVALID_ARGUMENT, "The body is not a " + type.getSimpleName() + " message", malformed);
        }
    }
}
