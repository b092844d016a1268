package dev.forebay.faults;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Random;

/**
 * One step of a schedule.
 *
 * @param pick chooses the victim, among whatever there is to choose from at the time
 * @param millis the least time that it lasts
 */
record Fault(Kind kind, int pick, int millis) {
    enum Kind {
        KILL(false),
        KILL_LEADING_MASTER(true),
        PAUSE(false),
        ISOLATE(true),
        ISOLATE_LEADING_MASTER(true),
        CUT_ONE_WAY(true),
        FILL_DISK(false),
        STOP_STORAGE(false),
        MOVE_TABLE(true);

        private final boolean needsCluster;

        Kind(boolean needsCluster) {
            this.needsCluster = needsCluster;
        }

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT).replace('_', '-');
        }
    }

    /** In rounds, each of which has one fault of each kind. Some end before an election can, and some after. */
    static List<Fault> schedule(long seed, int count, int nodes) {
        Random random = new Random(seed);
        List<Kind> kinds = new ArrayList<>(List.of(Kind.values()));
        kinds.removeIf(kind -> kind.needsCluster && nodes == 1);
        List<Fault> faults = new ArrayList<>();
        while (faults.size() < count) {
            Collections.shuffle(kinds, random);
            kinds.forEach(kind -> faults.add(new Fault(kind, random.nextInt(1 << 20), 200 + random.nextInt(3800))));
        }
        return faults.subList(0, count);
    }
}
