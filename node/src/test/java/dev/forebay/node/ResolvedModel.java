package dev.forebay.node;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;

/** What a table of (shop, id, part, ts, a, a_ts, total) must hold, with any of the features that resolve its writes. */
record ResolvedModel(
        boolean full,
        boolean moves,
        boolean ordered,
        boolean wide,
        Map<Integer, List<Object>> rows,
        Map<Integer, Integer> tombstones) {
    static final int PART = 2;
    static final int TS = 3;
    static final int A = 4;
    static final int A_TS = 5;
    static final int TOTAL = 6;

    /** @param omitted the places of the columns that it does not write */
    record Write(List<Object> values, boolean deleted, Set<Integer> omitted) {}

    static ResolvedModel of(int features) {
        return new ResolvedModel(
                (features & 1) != 0,
                (features & 2) != 0,
                (features & 4) != 0,
                (features & 8) != 0,
                new TreeMap<>(),
                new HashMap<>());
    }

    String definition() {
        return "(shop VARCHAR, id INT, part VARCHAR, ts INT, a INT, a_ts INT, total BIGINT, PRIMARY KEY (shop, id))"
                + (moves ? " PARTITIONED BY (part)" : "")
                + " WITH ('shards' = '2', 'flush.interval' = '1d', 'key-index' = 'auto'"
                + (full ? ", 'changelog' = 'full'" : "")
                + (ordered ? ", 'ordering' = 'ts'" : "")
                + (wide ? ", 'stream.s.columns' = 'a', 'stream.s.ordering' = 'a_ts', 'aggregate.total' = 'sum'" : "")
                + ")";
    }

    static List<Object> keyOf(int id) {
        return List.of("s" + id % 3, id);
    }

    Write randomWrite(Random random, int now) {
        int id = random.nextInt(24);
        Object[] values = new Object[7];
        System.arraycopy(keyOf(id).toArray(), 0, values, 0, 2);
        values[TS] = now - random.nextInt(12);
        if (random.nextInt(5) == 0) {
            values[TS] = ordered && random.nextBoolean() ? values[TS] : null;
            return new Write(Arrays.asList(values), true, Set.of());
        }
        Set<Integer> omitted = !wide
                ? Set.of()
                : List.of(Set.of(PART, A, A_TS), Set.of(TOTAL), Set.of(A, PART), Set.<Integer>of())
                        .get(random.nextInt(4));
        values[PART] = Arrays.asList("eu", "us", null).get(random.nextInt(3));
        values[A] = random.nextInt(4) == 0 ? null : random.nextInt(100);
        values[A_TS] = now - random.nextInt(12);
        values[TOTAL] = random.nextInt(4) == 0 ? null : (Object) (long) random.nextInt(10);
        omitted.forEach(place -> values[place] = null);
        return new Write(Arrays.asList(values), false, omitted);
    }

    void apply(Write write) {
        int id = (Integer) write.values.get(1);
        List<Object> old = rows.get(id);
        Integer held = old == null ? tombstones.get(id) : (Integer) old.get(TS);
        Integer ts = (Integer) write.values.get(TS);
        boolean late = ordered && held != null && ts != null && ts < held;
        if (write.deleted && !late) {
            rows.remove(id);
            if (ordered && (ts != null || held != null)) {
                tombstones.put(id, ts == null ? held : ts);
            }
        } else if (!write.deleted && wide && old != null) {
            rows.put(id, merged(old, write, late));
        } else if (!late) {
            rows.put(id, write.values);
        }
    }

    private static List<Object> merged(List<Object> old, Write write, boolean late) {
        List<Object> row = new ArrayList<>(old);
        Integer given = (Integer) write.values.get(A_TS);
        boolean streamWins = given != null && (old.get(A_TS) == null || given >= (Integer) old.get(A_TS));
        for (int place : List.of(PART, TS, A, A_TS)) {
            if (!write.omitted.contains(place) && (place >= A ? streamWins : !late)) {
                row.set(place, write.values.get(place));
            }
        }
        if (write.values.get(TOTAL) instanceof Long more) {
            row.set(TOTAL, old.get(TOTAL) == null ? more : more + (Long) old.get(TOTAL));
        }
        return row;
    }
}
