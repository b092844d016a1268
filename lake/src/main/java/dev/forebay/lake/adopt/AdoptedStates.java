package dev.forebay.lake.adopt;

import dev.forebay.disk.CheckedFile;
import dev.forebay.lake.DataFile;
import dev.forebay.lake.LakeEdit;
import dev.forebay.lake.LakeJson;
import dev.forebay.lake.layout.LakeResources;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The files in which an adopted table's states are kept, in our own warehouse. Each state is a whole file that never
 * changes, an edit names one, and a flush records which is the latest.
 */
final class AdoptedStates {
    private static final int VERSION = 1;
    private static final String STATE_KIND = "adopted state";
    private static final String FLUSH_KIND = "adopted flush";
    private static final Pattern NUMBERED = Pattern.compile("(?:state|keys)-(\\d+)-.*");

    private final LakeResources resources;
    private final Path folder;
    private @Nullable Flushed flushed;

    /** The flushed state and the newest are the ones that are asked for. */
    private final NavigableMap<Long, Map.Entry<String, AdoptedState>> recent = new TreeMap<>();

    /** @param position as text */
    record Flushed(String state, long lastEdit, String position) {}

    AdoptedStates(LakeResources resources, Path folder) {
        this.resources = resources;
        this.folder = folder;
    }

    /** Unique, since an attempt that was never logged may have used the number. */
    static String newName(String kind, long number) {
        return kind + "-" + number + "-" + UUID.randomUUID();
    }

    static LakeEdit editFor(String state, String instant) {
        return new LakeEdit(0, Set.of(), List.of(), List.of(new DataFile("", "", state, false, 0, 0, 0, 0)), instant);
    }

    static String stateOf(LakeEdit edit) {
        return edit.addedFiles().get(0).path();
    }

    /** Of the state that a file was written for. */
    static long numberOf(String name) {
        Matcher parts = NUMBERED.matcher(name);
        return parts.matches() ? Long.parseLong(parts.group(1)) : Long.MAX_VALUE;
    }

    Path pathOf(String name) {
        return folder.resolve(name);
    }

    String write(AdoptedState state) throws IOException {
        String name = newName("state", state.number());
        store(name, STATE_KIND, state);
        return name;
    }

    synchronized AdoptedState read(String name) {
        Map.Entry<String, AdoptedState> known = recent.get(numberOf(name));
        if (known != null && known.getKey().equals(name)) {
            return known.getValue();
        }
        AdoptedState state = load(name, STATE_KIND, AdoptedState.class).orElseThrow(() -> missing(name));
        if (recent.size() > 1) {
            recent.pollLastEntry();
        }
        recent.put(state.number(), Map.entry(name, state));
        return state;
    }

    synchronized Flushed flushed() {
        if (flushed == null) {
            flushed = load("flushed", FLUSH_KIND, Flushed.class).orElseThrow(() -> missing("flushed"));
        }
        return flushed;
    }

    /** Empty until the flushed state has been read. */
    synchronized Optional<AdoptedState> newestInMemory() {
        return Optional.ofNullable(recent.lastEntry())
                .map(entry -> entry.getValue().getValue());
    }

    void recordFlush(Flushed next) throws IOException {
        store("flushed", FLUSH_KIND, next);
        synchronized (this) {
            flushed = next;
            recent.headMap(numberOf(next.state())).clear();
        }
    }

    /** Removes the files of earlier states, and of attempts, that this one does not use. */
    void sweepBefore(String name, AdoptedState state) throws IOException {
        Set<String> used = state.slices().stream().map(Slice::keys).collect(Collectors.toSet());
        remove(file -> numberOf(file) <= state.number() && !used.contains(file) && !file.equals(name));
    }

    /** Removes files that a failed attempt has written. */
    void discard(Set<String> names) throws IOException {
        remove(names::contains);
    }

    void store(String name, String kind, Object value) throws IOException {
        resources.files().disk().createFolders(folder);
        CheckedFile.write(resources.files().disk(), pathOf(name), kind, VERSION, LakeJson.write(value));
    }

    <T> Optional<T> load(String name, String kind, Class<T> type) {
        return CheckedFile.read(resources.files().disk(), pathOf(name), kind, VERSION)
                .map(json -> LakeJson.read(json, type));
    }

    void removeAll() throws IOException {
        resources.cache().forgetUnder(folder);
        resources.files().delete(List.of(folder));
    }

    private void remove(Predicate<String> unwanted) throws IOException {
        List<Path> paths = resources.files().names(folder).stream()
                .filter(unwanted)
                .map(this::pathOf)
                .toList();
        paths.forEach(resources.cache()::forgetUnder);
        resources.files().delete(paths);
    }

    private ForebayException missing(String name) {
        return new ForebayException(
                ErrorCode.CORRUPT_DATA, "The file " + pathOf(name) + " is missing; drop the table and adopt it again");
    }
}
