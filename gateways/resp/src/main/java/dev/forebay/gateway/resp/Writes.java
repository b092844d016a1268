package dev.forebay.gateway.resp;

import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.TableDefinition;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Gathers the writes that follow each other in a pipeline, and stores them in order, in as few batches as it can. */
final class Writes {
    /** Well inside what one batch may hold, however many columns its table has. */
    private static final int MOST_CELLS = 2 << 20;

    /** Those that one row can cause, and after which nothing is stored. */
    private static final Set<ErrorCode> OF_ONE_ROW =
            Set.of(ErrorCode.INVALID_ROW, ErrorCode.INVALID_ARGUMENT, ErrorCode.LIMIT_EXCEEDED);

    private final BatchStore store;
    private final Link link;
    private final Replies replies;
    private final List<Change> pending = new ArrayList<>();

    Writes(BatchStore store, Link link, Replies replies) {
        this.store = store;
        this.link = link;
        this.replies = replies;
    }

    void add(List<Change> ofOneCommand) throws IOException {
        if (pending.size() + ofOneCommand.size() > RespLimits.JOINED_KEYS) {
            finish();
        }
        pending.addAll(ofOneCommand);
    }

    /** Answers all that have gathered, once they are durable. */
    void finish() throws IOException {
        for (int from = 0; from < pending.size(); ) {
            int to = endOfBatch(from);
            store(pending.subList(from, to));
            from = to;
        }
        Change.Outcome answered = null;
        for (Change change : pending) {
            if (!change.outcome().equals(answered)) {
                answered = change.outcome();
                reply(change);
                link.makeRoom();
            }
        }
        pending.clear();
    }

    /** What DEL or HSET counts can be worked out within a batch only after others of its kind, which cannot be late. */
    private int endOfBatch(int from) {
        TableDefinition table = pending.get(from).key().table();
        int last = Math.min(pending.size(), from + MOST_CELLS / table.columns().size());
        Map<List<String>, Change.Kind> earlier = new HashMap<>();
        for (int next = from; next < last; next++) {
            Change change = pending.get(next);
            if (!change.key().table().equals(table)) {
                return next;
            }
            Change.Kind before = earlier.put(change.key().identity(), change.kind());
            if (before != null && before != change.kind() && change.kind() != Change.Kind.SET) {
                return next;
            }
        }
        return last;
    }

    /** Halves a refused batch until the bad command is alone. */
    private void store(List<Change> changes) {
        try {
            store.store(changes);
        } catch (RuntimeException thrown) {
            ForebayException failure = ForebayException.from(thrown);
            if (changes.size() > 1 && OF_ONE_ROW.contains(failure.code())) {
                store(changes.subList(0, changes.size() / 2));
                store(changes.subList(changes.size() / 2, changes.size()));
            } else {
                changes.forEach(change -> change.outcome().failure = failure);
            }
        }
    }

    private void reply(Change change) {
        ForebayException failure = change.outcome().failure;
        if (failure != null) {
            replies.error(failure);
        } else if (change.kind() == Change.Kind.SET) {
            replies.status("OK");
        } else {
            replies.integer(change.outcome().count);
        }
    }
}
