package dev.forebay.ingest;

import org.apache.arrow.vector.BigIntVector;
import org.apache.arrow.vector.DateDayVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.IntVector;
import org.apache.arrow.vector.SmallIntVector;
import org.apache.arrow.vector.TimeMicroVector;
import org.apache.arrow.vector.TimeStampVector;
import org.apache.arrow.vector.TinyIntVector;

/** Writes to the vectors that hold integers, dates and times. */
final class WholeNumbers {
    private WholeNumbers() {}

    /** False if the vector is too narrow for the number. */
    static boolean write(FieldVector vector, int row, long number) {
        if (vector instanceof BigIntVector longs) {
            longs.setSafe(row, number);
        } else if (vector instanceof TimeStampVector timestamps) {
            timestamps.setSafe(row, number);
        } else if (vector instanceof IntVector ints && number == (int) number) {
            ints.setSafe(row, (int) number);
        } else if (vector instanceof DateDayVector days && number == (int) number) {
            days.setSafe(row, (int) number);
        } else if (vector instanceof SmallIntVector shorts && number == (short) number) {
            shorts.setSafe(row, (short) number);
        } else if (vector instanceof TinyIntVector bytes && number == (byte) number) {
            bytes.setSafe(row, (byte) number);
        } else if (vector instanceof TimeMicroVector times) {
            times.setSafe(row, number);
        } else {
            return false;
        }
        return true;
    }
}
