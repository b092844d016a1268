package dev.forebay.sql.view.flow;

import dev.forebay.model.batch.ByteKey;
import dev.forebay.model.batch.ByteRun;
import dev.forebay.model.batch.Cells;
import dev.forebay.model.batch.Layout;
import dev.forebay.model.batch.SortedBytes;
import dev.forebay.sql.view.plan.Step;
import dev.forebay.sql.view.plan.UniqueKeys;
import dev.forebay.sql.view.plan.Var;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Keeps both sides of a join under their join keys, and meets each side's changes with the other's rows. */
final class Joining {
    private static final Cells NO_PARTNER = new Cells(new byte[0]);

    /** More partners of one key than this, or of all in one change, are read twice rather than held. */
    private static final int MOST_HELD_BYTES = 16 << 20;

    private final FlowState state;
    private final Output output;
    private final boolean outer;
    private final Side left;
    private final Side right;
    private final int[] ofLeft;
    private final int[] ofRight;
    private final ByteRun scratch = new ByteRun();
    private long heldBytes;

    /** The rows of one join key that a change removes and adds. */
    private static final class Meeting {
        final List<Cells> removed = new ArrayList<>(1);
        final List<Cells> added = new ArrayList<>(1);

        @Nullable
        List<Cells> partners;

        boolean losesPadding;
        boolean gainsPadding;
    }

    Joining(Step.Join join, List<Var> wanted, Operator next, FlowState state) {
        this.state = state;
        output = new Output(next);
        outer = join.outer();
        left = new Side(join, true, wanted);
        right = new Side(join, false, wanted);
        ofLeft = left.places.of(wanted);
        ofRight = right.places.of(wanted);
    }

    Side left() {
        return left;
    }

    Side right() {
        return right;
    }

    /** One input. */
    final class Side implements Operator {
        private final Places places;
        private final List<Layout> layouts;
        private final int[] joinKey;
        private final int[] needingValue;

        /** What tells the rows of one join key apart; null if nothing does. */
        private final int @Nullable [] identity;

        private final Bag rows;

        private Side(Step.Join join, boolean isLeft, List<Var> wanted) {
            Step input = isLeft ? join.left() : join.right();
            List<Var> on = join.on().stream()
                    .map(pair -> isLeft ? pair.left() : pair.right())
                    .toList();
            Optional<List<Var>> key = UniqueKeys.nearest(input, on);
            places = Places.having(
                    on, wanted.stream().filter(input.vars()::contains).toList(), key.orElse(List.of()));
            layouts = places.layouts();
            joinKey = places.of(on);
            needingValue = IntStream.range(0, on.size())
                    .filter(nth -> !join.on().get(nth).matchesNull())
                    .map(nth -> joinKey[nth])
                    .toArray();
            identity = key.map(vars -> places.of(
                            vars.stream().filter(var -> !on.contains(var)).toList()))
                    .orElse(null);
            rows = new Bag(state, key.isPresent());
        }

        List<Var> inputVars() {
            return places.vars();
        }

        @Override
        public void accept(List<Cells> removed, List<Cells> added) {
            state.enter(Joining.this);
            Map<ByteKey, Meeting> meetings = new LinkedHashMap<>();
            Meeting ofNoKey = new Meeting();
            ofNoKey.partners = List.of();
            removed.forEach(
                    row -> keep(row, false, meetings).orElse(ofNoKey).removed.add(row));
            added.forEach(row -> keep(row, true, meetings).orElse(ofNoKey).added.add(row));
            Side other = this == left ? right : left;
            heldBytes = 0;
            other.findSolePartners(meetings);
            if (outer && this == right) {
                meetings.forEach(this::notePadding);
            }
            rows.settle();
            for (boolean isAdded : new boolean[] {false, true}) {
                meetings.forEach((key, meeting) -> meet(key.bytes(), meeting, other, isAdded));
                meet(new byte[0], ofNoKey, other, isAdded);
            }
            output.finish();
        }

        /** Empty for a row that can have no partner, and so is not kept. */
        private Optional<Meeting> keep(Cells row, boolean isAdded, Map<ByteKey, Meeting> meetings) {
            for (int cell : needingValue) {
                if (row.isNull(cell)) {
                    return Optional.empty();
                }
            }
            scratch.clear();
            byte[] spelled = SortedBytes.add(row, joinKey, layouts, scratch).take();
            ByteRun key = rows.newKey().add(spelled);
            rows.change(
                    (identity == null ? rows.addDigest(row, key) : SortedBytes.add(row, identity, layouts, key)).take(),
                    row,
                    isAdded);
            return Optional.of(meetings.computeIfAbsent(new ByteKey(spelled), absent -> new Meeting()));
        }

        private boolean hasOneRowPerKey() {
            return identity != null && identity.length == 0;
        }

        private void findSolePartners(Map<ByteKey, Meeting> meetings) {
            if (hasOneRowPerKey()) {
                List<Bag.@Nullable Entry> found = rows.getAll(meetings.keySet().stream()
                        .map(key -> rows.newKey().add(key.bytes()).take())
                        .toList());
                int nth = 0;
                for (Meeting meeting : meetings.values()) {
                    Bag.Entry partner = found.get(nth++);
                    meeting.partners = partner == null ? List.of() : List.of(partner.row);
                }
            }
        }

        private void notePadding(ByteKey key, Meeting meeting) {
            long[] before = {hasOneRowPerKey() ? meeting.removed.size() : 0};
            if (!hasOneRowPerKey() && (meeting.removed.isEmpty() || meeting.added.isEmpty())) {
                byte[] prefix = rows.newKey().add(key.bytes()).take();
                rows.scan(prefix, prefix, entry -> (before[0] += entry.after) <= meeting.removed.size());
            }
            meeting.losesPadding = meeting.removed.isEmpty() && before[0] == 0;
            meeting.gainsPadding = meeting.added.isEmpty() && before[0] == meeting.removed.size();
        }

        private void meet(byte[] key, Meeting meeting, Side other, boolean isAdded) {
            List<Cells> own = isAdded ? meeting.added : meeting.removed;
            boolean padsPartners = isAdded ? meeting.gainsPadding : meeting.losesPadding;
            if (own.isEmpty() && !padsPartners) {
                return;
            }
            boolean[] any = {false};
            other.forEach(key, meeting, partner -> {
                any[0] = true;
                own.forEach(row -> give(this == left ? row : partner, this == left ? partner : row, isAdded));
                if (padsPartners) {
                    give(partner, NO_PARTNER, isAdded);
                }
            });
            if (!any[0] && outer && this == left) {
                own.forEach(row -> give(row, NO_PARTNER, isAdded));
            }
        }

        private void forEach(byte[] key, Meeting meeting, Consumer<Cells> action) {
            if (meeting.partners != null) {
                meeting.partners.forEach(action);
                return;
            }
            List<Cells> held = new ArrayList<>();
            byte[] prefix = rows.newKey().add(key).take();
            rows.scan(prefix, prefix, entry -> {
                for (long copy = 0; copy < entry.after; copy++) {
                    heldBytes += 2L * entry.key.length + entry.row.bytes() + Long.SIZE;
                    if (heldBytes <= MOST_HELD_BYTES) {
                        held.add(entry.row);
                    }
                    action.accept(entry.row);
                }
                return true;
            });
            meeting.partners = heldBytes <= MOST_HELD_BYTES ? held : null;
        }
    }

    private void give(Cells leftRow, Cells rightRow, boolean isAdded) {
        scratch.clear();
        for (int cell = 0; cell < ofLeft.length; cell++) {
            if (ofLeft[cell] >= 0) {
                leftRow.copy(ofLeft[cell], scratch);
            } else {
                rightRow.copy(ofRight[cell], scratch);
            }
        }
        output.give(new Cells(scratch.take()), isAdded);
    }
}
