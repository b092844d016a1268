package dev.forebay.lake.storage;

import dev.forebay.disk.AtomicFile;
import dev.forebay.disk.DiskFile;
import dev.forebay.disk.FileStatus;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.core.ResponseBytes;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.DeleteObjectsResponse;
import software.amazon.awssdk.services.s3.model.EncodingType;
import software.amazon.awssdk.services.s3.model.GetObjectResponse;
import software.amazon.awssdk.services.s3.model.HeadObjectResponse;
import software.amazon.awssdk.services.s3.model.ListObjectsV2Request;
import software.amazon.awssdk.services.s3.model.ListObjectsV2Response;
import software.amazon.awssdk.services.s3.model.ObjectIdentifier;
import software.amazon.awssdk.services.s3.model.S3Error;
import software.amazon.awssdk.services.s3.model.S3Exception;
import software.amazon.awssdk.services.s3.model.S3Object;

/** One bucket. A folder is the start of some keys, or an empty object whose key ends in a slash, as Hadoop has it. */
final class S3Disk extends RemoteDisk {
    private static final Pattern BARE_PERCENT = Pattern.compile("%(?!\\p{XDigit}{2})");
    private static final int NOT_FOUND = 404;
    private static final int RANGE_NOT_SATISFIABLE = 416;

    private final String bucket;
    private final StorageSettings settings;
    private final S3Client client;

    private S3Disk(String bucket, StorageSettings settings) {
        super(settings.timeout());
        this.bucket = bucket;
        this.settings = settings;
        client = S3Clients.of(settings);
    }

    /** Sends nothing yet. */
    static RemoteDisk connect(String bucket, StorageSettings settings) {
        return new S3Disk(bucket, settings);
    }

    @Override
    public DiskFile openToRead(Path file) {
        return new RangedFile(file, new ObjectRanges(file));
    }

    @Override
    public void replace(Path file, AtomicFile.Content content) throws IOException {
        objectAt(file, keyOf(file)).replace(content);
    }

    @Override
    public void write(Path file, AtomicFile.Content content) throws IOException {
        replace(file, content);
    }

    @Override
    public boolean createIfAbsent(Path file, byte[] bytes) throws IOException {
        return objectAt(file, keyOf(file)).create(bytes);
    }

    @Override
    public void createFolders(Path folder) throws IOException {
        if (folder.getNameCount() > 0) {
            objectAt(folder, prefixOf(folder)).create(new byte[0]);
        }
    }

    @Override
    public void rename(Path from, Path to) throws IOException {
        FileStatus source = status(from).orElseThrow(() -> new NoSuchFileException(from.toString()));
        if (source.folder()) {
            throw new IOException("S3 cannot rename the folder " + from);
        }
        // Whoever removes a temporary object means the rename to fail, and a copy in parts could still be completed.
        objectAt(to, keyOf(to)).copy(keyOf(from), source.bytes(), AtomicFile.isTemporary(from));
        deleteKey(from, keyOf(from));
    }

    @Override
    public void delete(Path path) throws IOException {
        delete(path, () -> {});
    }

    /** @param confirm runs between each listing and the removal of what it found, and may throw */
    void delete(Path path, Runnable confirm) throws IOException {
        ListObjectsV2Response top = call(
                path,
                () -> client.listObjectsV2(
                        listing(path).delimiter("/").maxKeys(1).build()));
        if (!top.contents().isEmpty() || !top.commonPrefixes().isEmpty()) {
            eachPage(path, listing(path).build(), page -> {
                confirm.run();
                deleteKeys(path, page.contents().stream().map(S3Object::key).toList());
            });
            deleteEmptied(path);
        }
        if (path.getNameCount() > 0) {
            confirm.run();
            deleteKey(path, keyOf(path));
        }
    }

    @Override
    public List<FileStatus> listStatus(Path folder) throws IOException {
        int nameStart = prefixOf(folder).length();
        Map<String, FileStatus> found = new TreeMap<>();
        eachPage(folder, listing(folder).delimiter("/").build(), page -> {
            page.commonPrefixes().forEach(child -> {
                FileStatus status = folderAt(folder.resolve(child.prefix().substring(nameStart)));
                found.put(status.name(), status);
            });
            page.contents().forEach(object -> {
                String name = object.key().substring(nameStart);
                found.put(name, new FileStatus(folder.resolve(name), false, object.size(), object.lastModified()));
            });
        });
        return found.values().stream()
                .filter(status -> !status.path().equals(folder))
                .toList();
    }

    /** The answer to a HEAD does not tell a missing key from a missing bucket, but the listing after it does. */
    @Override
    public Optional<FileStatus> status(Path path) throws IOException {
        Optional<HeadObjectResponse> object = path.getNameCount() == 0
                ? Optional.empty()
                : objectAt(path, keyOf(path)).head();
        // Some servers keep real folders, and answer for them.
        if (object.isPresent() && !String.valueOf(object.get().contentType()).endsWith("-directory")) {
            return object.map(found -> new FileStatus(path, false, found.contentLength(), found.lastModified()));
        }
        ListObjectsV2Response first =
                call(path, () -> client.listObjectsV2(listing(path).maxKeys(1).build()));
        return first.contents().isEmpty() && object.isEmpty() ? Optional.empty() : Optional.of(folderAt(path));
    }

    @Override
    public void close() {
        client.close();
    }

    @Override
    IOException explain(Path path, Exception failure) {
        String reason = firstLine(failure);
        if (failure instanceof S3Exception answer && answer.awsErrorDetails() != null) {
            String code = answer.awsErrorDetails().errorCode();
            if (answer.statusCode() == NOT_FOUND && "NoSuchKey".equals(code)) {
                return new NoSuchFileException(path.toString());
            }
            reason = "status " + answer.statusCode()
                    + (code == null
                            ? ""
                            : ", %s (%s)"
                                    .formatted(code, answer.awsErrorDetails().errorMessage()));
        }
        return new IOException("S3 at %s failed: %s".formatted(settings.s3().endpoint(), reason), failure);
    }

    private S3Writer objectAt(Path path, String key) {
        return new S3Writer(this, client, settings.timeout(), path, bucket, key);
    }

    /**
     * XML cannot hold every key, so they are asked for escaped. But some servers repeat the prefix as it is, and the
     * client then fails to unescape a percent sign in it that starts no escape.
     */
    private ListObjectsV2Request.Builder listing(Path folder) {
        return ListObjectsV2Request.builder()
                .bucket(bucket)
                .prefix(prefixOf(folder))
                .encodingType(BARE_PERCENT.matcher(keyOf(folder)).find() ? null : EncodingType.URL);
    }

    private void eachPage(Path folder, ListObjectsV2Request first, PageReader reader) throws IOException {
        for (ListObjectsV2Request next = first; next != null; ) {
            ListObjectsV2Request request = next;
            ListObjectsV2Response page = call(folder, () -> client.listObjectsV2(request));
            reader.read(page);
            next = Boolean.TRUE.equals(page.isTruncated())
                    ? first.toBuilder()
                            .continuationToken(page.nextContinuationToken())
                            .build()
                    : null;
        }
    }

    /** Servers that keep real folders go on listing them for a while after their last file has gone. */
    private void deleteEmptied(Path folder) throws IOException {
        for (FileStatus child : listStatus(folder)) {
            if (child.folder()) {
                deleteEmptied(child.path());
                deleteKey(folder, prefixOf(child.path()));
            }
        }
    }

    private void deleteKeys(Path folder, List<String> keys) throws IOException {
        List<ObjectIdentifier> together = new ArrayList<>();
        for (String key : keys) {
            boolean fitsInXml = key.chars().allMatch(letter -> letter >= ' ' && letter < 0xFFFE);
            if (fitsInXml) {
                together.add(ObjectIdentifier.builder().key(key).build());
            } else {
                deleteKey(folder, key);
            }
        }
        if (!together.isEmpty()) {
            DeleteObjectsResponse answer = call(
                    folder,
                    () -> client.deleteObjects(request -> request.bucket(bucket)
                            .delete(these -> these.objects(together).quiet(true))));
            if (!answer.errors().isEmpty()) {
                S3Error refusal = answer.errors().get(0);
                throw new IOException("S3 did not delete %s: %s".formatted(refusal.key(), refusal.message()));
            }
        }
    }

    private void deleteKey(Path path, String key) throws IOException {
        call(path, () -> client.deleteObject(request -> request.bucket(bucket).key(key)));
    }

    private static FileStatus folderAt(Path path) {
        return new FileStatus(path, true, 0, Instant.EPOCH);
    }

    private static String prefixOf(Path folder) {
        return folder.getNameCount() == 0 ? "" : keyOf(folder) + "/";
    }

    private interface PageReader {
        void read(ListObjectsV2Response page) throws IOException;
    }

    /** Fails if the object is replaced between two ranges. */
    private final class ObjectRanges implements RangedFile.Source {
        private final Path file;
        private @Nullable String version;

        ObjectRanges(Path file) {
            this.file = file;
        }

        @Override
        public RangedFile.Range fetch(long position, int bytes) throws IOException {
            return call(file, () -> {
                try {
                    return get(position, bytes);
                } catch (S3Exception refusal) {
                    if (refusal.statusCode() != RANGE_NOT_SATISFIABLE) {
                        throw refusal;
                    }
                    long size = position == 0
                            ? 0
                            : client.headObject(
                                            request -> request.bucket(bucket).key(keyOf(file)))
                                    .contentLength();
                    return new RangedFile.Range(position, new byte[0], size);
                }
            });
        }

        private RangedFile.Range get(long position, int bytes) {
            ResponseBytes<GetObjectResponse> answer = client.getObjectAsBytes(request -> request.bucket(bucket)
                    .key(keyOf(file))
                    .ifMatch(version)
                    .range("bytes=" + position + "-" + (position + bytes - 1))
                    .overrideConfiguration(S3Writer.allowing(settings.timeout(), bytes)));
            version = answer.response().eTag();
            byte[] body = answer.asByteArrayUnsafe();
            String range = answer.response().contentRange();
            return range == null
                    ? new RangedFile.Range(0, body, body.length)
                    : new RangedFile.Range(position, body, Long.parseLong(range.substring(range.indexOf('/') + 1)));
        }

        @Override
        public void close() {}
    }
}
