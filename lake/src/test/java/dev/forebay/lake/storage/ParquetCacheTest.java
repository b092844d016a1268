package dev.forebay.lake.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Phaser;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ParquetCacheTest {
    private static final Path ROOT = Storage.path("s3://bucket/t");

    @TempDir
    Path folder;

    private final List<String> extracted = new CopyOnWriteArrayList<>();

    @Test
    void theLeastRecentlyUsedCopyGoesFirstAndAFileJustWrittenIsKept() throws IOException {
        ParquetCache cache = new ParquetCache(folder, 200);
        try (ParquetCache.Draft draft = cache.draft()) {
            Files.write(draft.path(), new byte[100]);
            draft.keepIfRemote(ROOT.resolve("staged"));
        }
        cache.moved(ROOT.resolve("staged"), ROOT.resolve("a"));

        for (String name : List.of("b", "a", "c", "a", "b")) {
            try (ParquetCache.Lease lease = cache.lease()) {
                copy(lease, name);
            }
        }

        assertThat(extracted).containsExactly("b", "c", "b");
    }

    @Test
    void manyReadersShareOneExtractionAndDifferentFilesComeAtOnce() throws IOException {
        Phaser allAsk = new Phaser(8);
        Phaser bothExtract = new Phaser(2);
        try (ParquetCache.Lease lease = new ParquetCache(folder, 1000).lease()) {
            Fetches.each(List.of("a", "a", "a", "a", "b", "b", "b", "b"), name -> {
                allAsk.arriveAndAwaitAdvance();
                lease.copyOf(ROOT.resolve(name), parquet -> {
                    extracted.add(name);
                    bothExtract.arriveAndAwaitAdvance();
                });
            });
        }

        assertThat(extracted).containsExactlyInAnyOrder("a", "b");
    }

    @Test
    void copiesInUseExceedTheBoundUntilTheirLeaseEnds() throws IOException {
        List<Path> copies;
        try (ParquetCache.Lease lease = new ParquetCache(folder, 150, 0).lease()) {
            copies = List.of(copy(lease, "a"), copy(lease, "b"), copy(lease, "c"));
            assertThat(copies).allMatch(Files::exists);
        }

        assertThat(copies).filteredOn(Files::exists).containsExactly(copies.get(2));
    }

    @Test
    void theyDoNotTakeTheLastOfTheDisk() throws IOException {
        try (ParquetCache.Lease lease = new ParquetCache(folder, 150, Long.MAX_VALUE).lease()) {
            copy(lease, "a");
            copy(lease, "b");

            assertThatThrownBy(() -> copy(lease, "c"))
                    .hasMessageContainingAll("s3://bucket/t/c", "need more than the cache's", "no room to spare");
        }
    }

    @Test
    void nothingStaysOfAFailedExtractionOrOfAFileDeletedMeanwhile() throws IOException {
        ParquetCache cache = new ParquetCache(folder, 1000);
        try (ParquetCache.Lease lease = cache.lease()) {
            assertThatThrownBy(() -> lease.copyOf(ROOT.resolve("a"), parquet -> {
                        throw new IOException("storage is down");
                    }))
                    .hasMessage("storage is down");
            assertThat(lease.copyOf(ROOT.resolve("a"), parquet -> cache.forgetUnder(ROOT)))
                    .exists();
        }

        assertThat(folder).isEmptyDirectory();
    }

    private Path copy(ParquetCache.Lease lease, String name) throws IOException {
        return lease.copyOf(ROOT.resolve(name), parquet -> {
            extracted.add(name);
            parquet.write(new byte[100]);
        });
    }
}
