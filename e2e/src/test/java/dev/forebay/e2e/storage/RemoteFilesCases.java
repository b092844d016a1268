package dev.forebay.e2e.storage;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.forebay.disk.DiskFile;
import dev.forebay.disk.FileStatus;
import dev.forebay.disk.LocalDisk;
import dev.forebay.lake.storage.DurableFiles;
import dev.forebay.lake.storage.FencedDisk;
import dev.forebay.lake.storage.Fetches;
import dev.forebay.lake.storage.HadoopSettings;
import dev.forebay.lake.storage.Storage;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.apache.hadoop.fs.FileSystem;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the lake counts on in any storage. */
abstract class RemoteFilesCases {
    final Storage storage;
    final DurableFiles files;
    final Path root;
    private final StorageServer server;

    RemoteFilesCases(StorageServer server) {
        this.server = server;
        storage = new Storage(new LocalDisk(), server.settings());
        files = new DurableFiles(storage);
        root = Storage.path(server.newFolder());
    }

    @AfterEach
    void close() {
        storage.close();
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 64 << 10, (64 << 10) + 1, (33 << 20) + 7})
    void aFileIsReplacedReadAndMovedWhole(int size) throws IOException {
        byte[] bytes = new byte[size];
        new Random(size).nextBytes(bytes);
        Path staged = root.resolve("staged/file");
        Path placed = root.resolve("day=1/file");

        files.replace(staged, new byte[] {1, 2, 3});
        files.replace(staged, bytes);
        files.move(staged, placed);
        files.move(staged, placed);

        assertThat(Arrays.mismatch(files.read(placed), bytes)).isEqualTo(-1);
        assertThat(files.readIfPresent(staged)).isEmpty();
        FileStatus status = files.status(placed).orElseThrow();
        assertThat(status.bytes()).isEqualTo(size);
        assertThat(Duration.between(status.modified(), Instant.now()).abs()).isLessThan(Duration.ofHours(1));
        try (DiskFile file = storage.openToRead(placed)) {
            ByteBuffer end = ByteBuffer.allocate(Math.min(size, 5));
            file.read(size - end.remaining(), end);
            assertThat(end.array()).isEqualTo(Arrays.copyOfRange(bytes, size - end.capacity(), size));
        }
        try (DiskFile file = storage.openToRead(placed)) {
            assertThatThrownBy(() -> file.read(size, ByteBuffer.allocate(1)))
                    .isInstanceOf(EOFException.class)
                    .hasMessageStartingWith(placed + " ends before");
        }
    }

    @Test
    void aWriteThatFailsLeavesTheOldFileAndNothingElse() throws IOException {
        Path file = root.resolve("file");
        files.replace(file, new byte[] {1});

        assertThatThrownBy(() -> files.replace(file, sink -> {
                    sink.write(ByteBuffer.allocate(17 << 20));
                    throw new IOException("no more rows");
                }))
                .hasMessage("no more rows");

        assertThat(files.read(file)).containsExactly(1);
        assertThat(storage.list(root)).containsExactly(file);
    }

    @Test
    void oddNamesMeanTheSameToUsAndToHadoop() throws IOException {
        List<String> names = Stream.of(
                        "a b", "a+b", "a%2Fb", "a%20b", "100%", "größe=水😀", "a&b=<c>", "a#b?c", "~$;,'[1]*")
                .sorted()
                .toList();
        for (String name : names) {
            Path staged = root.resolve("staged").resolve(name).resolve(name);
            files.replace(staged, name.getBytes(UTF_8));
            files.move(staged, root.resolve("t").resolve(name).resolve(name));
        }

        assertThat(files.names(root.resolve("t"))).isEqualTo(names);
        org.apache.hadoop.fs.Path top = new org.apache.hadoop.fs.Path(root.toString());
        try (FileSystem hadoop = FileSystem.newInstance(top.toUri(), HadoopSettings.of(server.settings()))) {
            for (String name : names) {
                Path file = root.resolve("t").resolve(name).resolve(name);
                assertThat(storage.list(file.getParent())).containsExactly(file);
                try (InputStream input = hadoop.open(new org.apache.hadoop.fs.Path(file.toString()))) {
                    assertThat(input).hasBinaryContent(name.getBytes(UTF_8));
                }
            }
        }
    }

    @Test
    void aFolderIsListedAndDeletedApartFromOneWhoseNameStartsTheSame() throws IOException {
        storage.createFolders(root.resolve("t/empty"));
        files.createEmpty(root.resolve("t/a/b/marker"));
        files.replace(root.resolve("t/file"), new byte[3]);
        files.createEmpty(root.resolve("t2/kept"));

        assertThat(files.listStatus(root.resolve("t")))
                .extracting(found -> found.name() + (found.folder() ? "/" : ":" + found.bytes()))
                .containsExactly("a/", "empty/", "file:3");
        assertThat(storage.list(root.resolve("t/empty"))).isEmpty();
        assertThat(files.status(root.resolve("t/a")).orElseThrow().folder()).isTrue();

        files.delete(List.of(root.resolve("t"), root.resolve("missing")));

        assertThat(files.status(root.resolve("t/a/b/marker"))).isEmpty();
        assertThat(files.status(root.resolve("t/file"))).isEmpty();
        assertThat(files.names(root)).containsExactly("t2");
        assertThat(files.names(root.resolve("t2"))).containsExactly("kept");
        assertThat(storage.list(root.resolve("missing"))).isEmpty();
        assertThatThrownBy(() -> files.move(root.resolve("missing"), root.resolve("t2/other")))
                .isInstanceOf(NoSuchFileException.class)
                .hasMessage(root + "/missing");
    }

    @Test
    void anOwnerThatPausesAfterItsLastCheckChangesNothing() throws IOException {
        Path file = root.resolve("t/a +%20b/file");
        AtomicReference<Runnable> pause = new AtomicReference<>(() -> {});
        DurableFiles old = new DurableFiles(
                new FencedDisk(storage, root, 1, () -> pause.getAndSet(() -> {}).run()));
        DurableFiles next = new DurableFiles(new FencedDisk(storage, root, 1, () -> {}));
        old.replace(root.resolve("staged/file"), new byte[] {1});
        old.place(root.resolve("staged/file"), file);
        old.createEmpty(root.resolve("t/markers/one"));
        old.delete(List.of(root.resolve("t/markers"), root.resolve("missing")));

        pause.set(() -> assertThatCode(() -> next.status(file)).doesNotThrowAnyException());
        assertThatThrownBy(() -> old.replace(file, new byte[] {2}))
                .isInstanceOf(NoSuchFileException.class)
                .hasMessageContaining("owners/1/");
        assertThat(next.read(file)).containsExactly(1);
        assertThat(next.names(root.resolve("t"))).containsExactly("a +%20b");
        next.replace(file, new byte[] {3});
        assertThat(next.read(file)).containsExactly(3);
    }

    @Test
    void ofManyWhoCreateALockOneWins() throws IOException {
        Path lock = root.resolve("lock");
        AtomicInteger winners = new AtomicInteger();

        Fetches.each(List.of(1, 2, 3, 4), who -> {
            if (files.createIfAbsent(lock, new byte[] {who.byteValue()})) {
                winners.updateAndGet(before -> before * 10 + who);
            }
        });

        assertThat(files.read(lock)).containsExactly(winners.get());
        assertThat(winners.get()).isBetween(1, 4);
    }
}
