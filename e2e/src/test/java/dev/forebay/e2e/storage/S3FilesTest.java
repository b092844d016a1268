package dev.forebay.e2e.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.forebay.disk.LocalDisk;
import dev.forebay.lake.storage.DurableFiles;
import dev.forebay.lake.storage.Fetches;
import dev.forebay.lake.storage.Storage;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@Tag("slow")
@ExtendWith(StorageServer.Shared.class)
class S3FilesTest extends RemoteFilesCases {
    private final SeaweedS3 server;

    S3FilesTest(SeaweedS3 server) {
        super(server);
        this.server = server;
    }

    @Test
    void aFolderOfMoreThanOnePageIsListedAndDeleted() throws IOException {
        List<String> names =
                IntStream.range(1000, 2005).mapToObj(i -> "a +" + i).toList();
        Fetches.each(names, name -> files.createEmpty(root.resolve(name)));

        assertThat(files.names(root)).isEqualTo(names);
        storage.delete(root);
        assertThat(files.names(root)).isEmpty();
    }

    @Test
    void aWrongKeyOrBucketIsNotTakenForAMissingFile() {
        try (Storage refused = new Storage(new LocalDisk(), server.settings("s3-secret-key", "mistyped"))) {
            assertThatThrownBy(() -> new DurableFiles(refused).readIfPresent(root.resolve("file")))
                    .hasMessageContainingAll(server.endpoint(), "403", "SignatureDoesNotMatch")
                    .hasMessageNotContaining("mistyped");
        }
        Path elsewhere = Storage.path("s3://no-such-bucket/file");
        assertThatThrownBy(() -> files.readIfPresent(elsewhere)).hasMessageContaining("NoSuchBucket");
        assertThatThrownBy(() -> files.status(elsewhere)).hasMessageContaining("NoSuchBucket");
    }

    @Test
    void anUploadThatTimedOutDoesNotUndoALaterOne() throws IOException {
        Path file = root.resolve("file");
        try (Storage impatient = new Storage(new LocalDisk(), server.settings("storage-timeout", "1s"))) {
            server.freeze();
            try {
                assertThatThrownBy(() -> new DurableFiles(impatient).replace(file, new byte[] {1}))
                        .hasMessageContaining(server.endpoint())
                        .hasMessageFindingMatch("timeout|timed out");
            } finally {
                server.thaw();
            }
        }
        files.replace(file, new byte[] {2});

        assertThat(files.read(file)).containsExactly(2);
    }
}
