package dev.forebay.sql.view.flow;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.forebay.model.table.Position;
import dev.forebay.tableserver.store.Store;
import dev.forebay.tableserver.store.StoreBatch;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * What a view's operators remember, in one store. Their writes wait here, and reach it together with the positions that
 * they stand for. If some must go sooner, the store is marked as standing for none until the next positions.
 */
public final class FlowState {
    private static final byte[] POSITIONS_KEY = {0, 0};

    private final Store store;
    private final StoreBatch waiting = new StoreBatch();
    private final Set<Object> writers = new HashSet<>();
    private int spaces;
    private @Nullable List<Position> reached;

    public FlowState(Store store) {
        this.store = store;
    }

    /** One for each scan. */
    public Optional<List<Position>> storedPositions() {
        return Optional.ofNullable(store.get(POSITIONS_KEY))
                .map(text -> Arrays.stream(new String(text, UTF_8).split(" ", -1))
                        .map(Position::parse)
                        .toList());
    }

    /** The writes so far are those of exactly the changes before these positions. They are stored before any others. */
    void reached(List<Position> positions) {
        reached = List.copyOf(positions);
    }

    public void save() {
        if (reached != null) {
            waiting.put(
                    POSITIONS_KEY,
                    reached.stream()
                            .map(Position::toString)
                            .collect(Collectors.joining(" "))
                            .getBytes(UTF_8));
        } else if (!waiting.isEmpty()) {
            waiting.remove(POSITIONS_KEY);
        }
        store.write(waiting);
        writers.clear();
        reached = null;
    }

    /** Two bytes that begin all the keys of one part of the state, and no others. */
    byte[] newSpace() {
        spaces++;
        return new byte[] {(byte) (spaces >>> 8), (byte) spaces};
    }

    /** An operator reads only the store, so that must have all of its earlier writes. */
    void enter(Object operator) {
        if (reached != null || writers.contains(operator)) {
            save();
        }
        writers.add(operator);
    }

    Store store() {
        return store;
    }

    StoreBatch writes() {
        return waiting;
    }
}
