package dev.forebay.lake.storage;

import dev.forebay.disk.AtomicFile;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.awscore.AwsRequestOverrideConfiguration;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.CompletedPart;
import software.amazon.awssdk.services.s3.model.HeadObjectResponse;
import software.amazon.awssdk.services.s3.model.S3Exception;

/**
 * Makes one object, which appears whole or not at all. Each upload names the version that it replaces, or says that
 * there is none: a request that we gave up on may yet arrive, and must not undo what a later attempt wrote.
 */
final class S3Writer {
    private static final int PART_BYTES = 16 << 20;
    private static final long COPIED_PART_BYTES = 32 << 20;
    private static final long MOST_COPIED_AT_ONCE = 5_000_000_000L;
    private static final int SLOWEST_BYTES_PER_MILLI = 1 << 10;
    private static final int ATTEMPTS = 4;
    private static final int CONFLICT = 409;
    private static final int PRECONDITION_FAILED = 412;

    private final RemoteDisk disk;
    private final S3Client client;
    private final Duration timeout;
    private final Path path;
    private final String bucket;
    private final String key;
    private final List<CompletedPart> parts = new ArrayList<>();
    private @Nullable String uploadId;

    S3Writer(RemoteDisk disk, S3Client client, Duration timeout, Path path, String bucket, String key) {
        this.disk = disk;
        this.client = client;
        this.timeout = timeout;
        this.path = path;
        this.bucket = bucket;
        this.key = key;
    }

    /** A socket has no timeout for writing, so a request as a whole has one, which grows with what it carries. */
    static AwsRequestOverrideConfiguration allowing(Duration timeout, long bytes) {
        return AwsRequestOverrideConfiguration.builder()
                .apiCallTimeout(timeout.plusMillis(bytes / SLOWEST_BYTES_PER_MILLI))
                .build();
    }

    Optional<HeadObjectResponse> head() throws IOException {
        try {
            return Optional.of(disk.call(
                    path,
                    () -> client.headObject(request -> request.bucket(bucket).key(key))));
        } catch (NoSuchFileException missing) {
            return Optional.empty();
        }
    }

    /** False if there is such an object already. */
    boolean create(byte[] bytes) throws IOException {
        return put(bytes, bytes.length, null);
    }

    void replace(AtomicFile.Content content) throws IOException {
        try {
            Upload upload = new Upload(PART_BYTES, this::sendPart);
            content.writeTo(upload);
            upload.finish((bytes, length) -> {
                if (parts.isEmpty()) {
                    putOverAny(bytes, length);
                } else {
                    sendPart(bytes, length);
                    complete();
                }
            });
        } catch (IOException | RuntimeException failure) {
            RemoteDisk.cleanUp(failure, this::abort);
            throw failure;
        }
    }

    /** The bytes stay on the server. */
    void copy(String sourceKey, long bytes, boolean atOnce) throws IOException {
        if (bytes <= (atOnce ? MOST_COPIED_AT_ONCE : COPIED_PART_BYTES)) {
            disk.call(
                    path,
                    () -> client.copyObject(request -> request.sourceBucket(bucket)
                            .sourceKey(sourceKey)
                            .destinationBucket(bucket)
                            .destinationKey(key)
                            .overrideConfiguration(allowing(timeout, bytes))));
            return;
        }
        try {
            for (long start = 0; start < bytes; start += COPIED_PART_BYTES) {
                copyPart(sourceKey, "bytes=" + start + "-" + (Math.min(start + COPIED_PART_BYTES, bytes) - 1));
            }
            complete();
        } catch (IOException failure) {
            RemoteDisk.cleanUp(failure, this::abort);
            throw failure;
        }
    }

    /** Most files are new, and take one request. */
    private void putOverAny(byte[] bytes, int length) throws IOException {
        String replaced = null;
        for (int attempt = 1; !put(bytes, length, replaced); attempt++) {
            if (attempt == ATTEMPTS) {
                throw new IOException("Someone else keeps replacing " + path);
            }
            replaced = version();
        }
    }

    private boolean put(byte[] bytes, int length, @Nullable String replaced) throws IOException {
        RequestBody body = bodyOf(bytes, length);
        return disk.call(path, () -> {
            try {
                client.putObject(
                        request -> request.bucket(bucket)
                                .key(key)
                                .ifMatch(replaced)
                                .ifNoneMatch(replaced == null ? "*" : null)
                                .overrideConfiguration(allowing(timeout, length)),
                        body);
                return true;
            } catch (S3Exception refusal) {
                if (refusal.statusCode() == PRECONDITION_FAILED || refusal.statusCode() == CONFLICT) {
                    return false;
                }
                throw refusal;
            }
        });
    }

    private void sendPart(byte[] bytes, int length) throws IOException {
        String id = uploadId();
        added(disk.call(
                        path,
                        () -> client.uploadPart(
                                request -> request.bucket(bucket)
                                        .key(key)
                                        .uploadId(id)
                                        .partNumber(parts.size() + 1)
                                        .overrideConfiguration(allowing(timeout, length)),
                                bodyOf(bytes, length)))
                .eTag());
    }

    private void copyPart(String sourceKey, String range) throws IOException {
        String id = uploadId();
        added(disk.call(
                        path,
                        () -> client.uploadPartCopy(request -> request.sourceBucket(bucket)
                                .sourceKey(sourceKey)
                                .copySourceRange(range)
                                .destinationBucket(bucket)
                                .destinationKey(key)
                                .uploadId(id)
                                .partNumber(parts.size() + 1)
                                .overrideConfiguration(allowing(timeout, COPIED_PART_BYTES))))
                .copyPartResult()
                .eTag());
    }

    private void added(String eTag) {
        parts.add(
                CompletedPart.builder().partNumber(parts.size() + 1).eTag(eTag).build());
    }

    private String uploadId() throws IOException {
        if (uploadId == null) {
            uploadId = disk.call(
                            path,
                            () -> client.createMultipartUpload(
                                    request -> request.bucket(bucket).key(key)))
                    .uploadId();
        }
        return uploadId;
    }

    private void complete() throws IOException {
        String replaced = version();
        disk.call(
                path,
                () -> client.completeMultipartUpload(request -> request.bucket(bucket)
                        .key(key)
                        .uploadId(uploadId)
                        .multipartUpload(whole -> whole.parts(parts))
                        .ifMatch(replaced)
                        .ifNoneMatch(replaced == null ? "*" : null)
                        .overrideConfiguration(allowing(timeout, PART_BYTES))));
    }

    private void abort() throws IOException {
        if (uploadId != null) {
            disk.call(
                    path,
                    () -> client.abortMultipartUpload(
                            request -> request.bucket(bucket).key(key).uploadId(uploadId)));
        }
    }

    private @Nullable String version() throws IOException {
        return head().map(HeadObjectResponse::eTag).orElse(null);
    }

    /** With no copy of the bytes, and from their start again at each retry. */
    private static RequestBody bodyOf(byte[] bytes, int length) {
        return RequestBody.fromContentProvider(
                () -> new ByteArrayInputStream(bytes, 0, length), length, "application/octet-stream");
    }
}
