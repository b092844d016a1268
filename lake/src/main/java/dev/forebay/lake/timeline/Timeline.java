package dev.forebay.lake.timeline;

import dev.forebay.lake.layout.InstantTimes;
import dev.forebay.lake.storage.DurableFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.apache.avro.specific.SpecificRecordBase;
import org.apache.hudi.common.table.timeline.HoodieInstant;
import org.apache.hudi.common.table.timeline.versioning.v2.InstantFileNameGeneratorV2;
import org.apache.hudi.common.table.timeline.versioning.v2.InstantGeneratorV2;
import org.apache.hudi.storage.StoragePath;
import org.apache.hudi.storage.StoragePathInfo;

/** The files of a table's active timeline. Only {@link Commits} changes them, under its lock. */
final class Timeline {
    private static final Pattern INSTANT_FILE =
            Pattern.compile("\\d{17}(_\\d{17})?\\.[a-z]+(\\.requested|\\.inflight)?");
    private static final InstantGeneratorV2 INSTANTS = new InstantGeneratorV2();
    private static final InstantFileNameGeneratorV2 FILE_NAMES = new InstantFileNameGeneratorV2();

    private final DurableFiles files;
    private final Path folder;
    private final Clock clock;
    private String latestTime = InstantTimes.format(Instant.EPOCH);

    /** One instant, with a file for each state that it has reached, in that order. */
    record Entry(List<HoodieInstant> states) {
        HoodieInstant first() {
            return states.get(0);
        }

        HoodieInstant last() {
            return states.get(states.size() - 1);
        }

        String time() {
            return first().requestedTime();
        }

        boolean isCompleted() {
            return last().isCompleted();
        }

        boolean isPending(String action) {
            return !isCompleted() && last().getAction().equals(action);
        }
    }

    Timeline(DurableFiles files, Path folder, Clock clock) {
        this.files = files;
        this.folder = folder;
        this.clock = clock;
    }

    /** By requested time. */
    NavigableMap<String, Entry> list() throws IOException {
        Map<String, List<HoodieInstant>> states = new HashMap<>();
        for (String name : files.names(folder)) {
            if (INSTANT_FILE.matcher(name).matches()) {
                HoodieInstant instant = INSTANTS.createNewInstant(
                        new StoragePathInfo(new StoragePath("/" + name), 0, false, (short) 0, 0, 0));
                states.computeIfAbsent(instant.requestedTime(), time -> new ArrayList<>())
                        .add(instant);
                witness(instant.isCompleted() ? instant.getCompletionTime() : instant.requestedTime());
            }
        }
        NavigableMap<String, Entry> entries = new TreeMap<>();
        states.forEach((time, reached) -> {
            reached.sort(Comparator.comparing(HoodieInstant::getState));
            entries.put(time, new Entry(reached));
        });
        return entries;
    }

    /** Later than every time that {@link #list} has seen, wherever the clock stands. */
    String nextTime() {
        witness(InstantTimes.format(InstantTimes.parse(latestTime).plusMillis(1)));
        witness(InstantTimes.format(clock.instant()));
        return latestTime;
    }

    void request(String action, String time, SpecificRecordBase plan) throws IOException {
        files.replace(
                fileOf(INSTANTS.createNewInstant(HoodieInstant.State.REQUESTED, action, time)),
                TimelineMetadata.encode(plan));
    }

    void start(String action, String time) throws IOException {
        files.createEmpty(fileOf(INSTANTS.createNewInstant(HoodieInstant.State.INFLIGHT, action, time)));
    }

    void complete(String action, String time, SpecificRecordBase metadata) throws IOException {
        files.replace(
                fileOf(INSTANTS.createNewInstant(HoodieInstant.State.COMPLETED, action, time, nextTime())),
                TimelineMetadata.encode(metadata));
    }

    /** Removes one state of each of these instants. */
    void remove(Collection<HoodieInstant> instants) throws IOException {
        files.delete(instants.stream().map(this::fileOf).toList());
    }

    byte[] bytes(HoodieInstant instant) throws IOException {
        return files.read(fileOf(instant));
    }

    <T extends SpecificRecordBase> T read(HoodieInstant instant, Class<T> type) throws IOException {
        return TimelineMetadata.decode(bytes(instant), type, fileOf(instant));
    }

    /** Makes what an interrupted change left here durable or gone, before anything builds on it. */
    void settle() throws IOException {
        files.deleteUnfinished(folder);
        files.disk().syncFolder(folder);
    }

    private Path fileOf(HoodieInstant instant) {
        return folder.resolve(FILE_NAMES.getFileName(instant));
    }

    private void witness(String time) {
        if (time.compareTo(latestTime) > 0) {
            latestTime = time;
        }
    }
}
