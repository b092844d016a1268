package dev.forebay.log;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.disk.Disk;
import dev.forebay.disk.SimulatedDisk;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.stream.LongStream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Random appends, discards, full disks, failed syncs, kills and power cuts, also during recovery. */
class LogCrashTest {
    private final NavigableMap<Long, String> promised = new TreeMap<>();
    private final Set<String> inDoubt = new HashSet<>();
    private long discarded;
    private int written;

    @TempDir
    Path folder;

    static LongStream seeds() {
        return LongStream.range(0, 150);
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void whatWasAcknowledgedOrReplayedStaysAndWhatWasRefusedNeverComes(long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        SimulatedDisk disk = new SimulatedDisk(seed);
        for (int life = 0; life < 25; life++) {
            disk.crashAfter(random.nextInt(random.nextBoolean() ? 8 : 80));
            try (WriteAheadLog log = openAndCheck(disk)) {
                for (int step = random.nextInt(12); step > 0 && log.failure().isEmpty(); step--) {
                    act(log, disk, random);
                }
            } catch (ForebayException e) {
                assertThat(e.code()).as(e.getMessage()).isEqualTo(ErrorCode.UNAVAILABLE);
            }
            disk.failNextSync(path -> false);
            if (disk.hasCrashed() || random.nextBoolean()) {
                disk = disk.restart();
            }
        }
        openAndCheck(disk.restart()).close();
    }

    private WriteAheadLog openAndCheck(Disk disk) {
        NavigableMap<Long, String> replayed = new TreeMap<>();
        WriteAheadLog log = FileLog.opener(disk, folder.resolve("wal"), 1500)
                .open(
                        discarded,
                        (address, payload) -> replayed.put(
                                address.index(), UTF_8.decode(payload).toString()));
        long last = promised.isEmpty() ? 0 : promised.lastKey();
        assertThat(replayed.headMap(last, true)).isEqualTo(promised.tailMap(discarded, false));
        assertThat(replayed.tailMap(last, false).values()).isSubsetOf(inDoubt);
        promised.putAll(replayed);
        return log;
    }

    private void act(WriteAheadLog log, SimulatedDisk disk, SplittableRandom random) {
        switch (random.nextInt(12)) {
            case 0 -> disk.setFull(true);
            case 1, 2 -> disk.setFull(false);
            case 3 -> disk.failNextSync(path -> path.toString().endsWith(".wal"));
            case 4, 5 -> {
                long last = promised.isEmpty() ? 0 : promised.lastKey();
                discarded = Math.max(discarded, last - random.nextLong(2) * random.nextLong(10));
                log.discardThrough(discarded);
            }
            default -> appendSome(log, random);
        }
    }

    private void appendSome(WriteAheadLog log, SplittableRandom random) {
        Map<String, CompletableFuture<LogAddress>> appends = new LinkedHashMap<>();
        // Holding the log's monitor makes these one group, so that a seed always gives the same run.
        synchronized (log) {
            for (int i = random.nextInt(4); i >= 0; i--) {
                String text = ++written + (random.nextBoolean() ? "x" : "\0").repeat(random.nextInt(600));
                appends.put(text, Entries.append(log, text));
            }
        }
        appends.forEach((text, append) -> {
            try {
                long index = append.join().index();
                assertThat(index).isEqualTo(promised.isEmpty() ? 1 : promised.lastKey() + 1);
                promised.put(index, text);
            } catch (CompletionException e) {
                if (ForebayException.from(e).code() == ErrorCode.OUTCOME_UNKNOWN) {
                    inDoubt.add(text);
                }
            }
        });
    }
}
