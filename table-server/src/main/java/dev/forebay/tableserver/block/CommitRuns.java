package dev.forebay.tableserver.block;

import java.nio.ByteBuffer;
import java.util.Arrays;

/** Which commit each row of a block came from, and when: three numbers for each run of rows. */
public final class CommitRuns {
    private static final int FIELDS = 3;

    /** For each run: the row after its last, its commit, its time. */
    private long[] fields;

    private int runs;

    public CommitRuns() {
        fields = new long[FIELDS];
    }

    public static CommitRuns of(int rows, long commit, long timeMicros) {
        CommitRuns one = new CommitRuns();
        one.add(rows, commit, timeMicros);
        return one;
    }

    public static CommitRuns read(ByteBuffer in) {
        CommitRuns read = new CommitRuns();
        for (int count = in.getInt(); count > 0; count--) {
            read.add(in.getInt(), in.getLong(), in.getLong());
        }
        return read;
    }

    public void writeTo(ByteBuffer out) {
        out.putInt(runs);
        for (int run = 0; run < runs; run++) {
            out.putInt(endRow(run) - startRow(run)).putLong(commit(run)).putLong(timeMicros(run));
        }
    }

    public int rows() {
        return startRow(runs);
    }

    public int encodedBytes() {
        return Integer.BYTES + runs * (Integer.BYTES + 2 * Long.BYTES);
    }

    /** Appends the runs of another block's rows {@code from} up to {@code to}. */
    public void add(CommitRuns other, int from, int to) {
        for (int run = other.runOf(from); run < other.runs && other.startRow(run) < to; run++) {
            int rows = Math.min(to, other.endRow(run)) - Math.max(from, other.startRow(run));
            add(rows, other.commit(run), other.timeMicros(run));
        }
    }

    private void add(int rows, long commit, long timeMicros) {
        if (fields.length == FIELDS * runs) {
            fields = Arrays.copyOf(fields, 2 * fields.length);
        }
        fields[FIELDS * runs] = (long) startRow(runs) + rows;
        fields[FIELDS * runs + 1] = commit;
        fields[FIELDS * runs + 2] = timeMicros;
        runs++;
    }

    public int runOf(int row) {
        int low = 0;
        int high = runs - 1;
        while (low < high) {
            int middle = (low + high) >>> 1;
            if (endRow(middle) <= row) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return low;
    }

    /** The first row that was committed at or after a time; the count of rows if none was. */
    public int firstRowSince(long micros) {
        int run = 0;
        while (run < runs && timeMicros(run) < micros) {
            run++;
        }
        return startRow(run);
    }

    public long commit(int run) {
        return fields[FIELDS * run + 1];
    }

    public long timeMicros(int run) {
        return fields[FIELDS * run + 2];
    }

    public long lastTimeMicros() {
        return timeMicros(runs - 1);
    }

    private int startRow(int run) {
        return run == 0 ? 0 : endRow(run - 1);
    }

    private int endRow(int run) {
        return (int) fields[FIELDS * run];
    }
}
