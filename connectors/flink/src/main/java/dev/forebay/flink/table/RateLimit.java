package dev.forebay.flink.table;

import com.google.common.util.concurrent.RateLimiter;
import java.io.Serializable;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ReadableConfig;

/** Rows a second for a whole source or sink. Each subtask has an equal share. */
public record RateLimit(double rowsPerSecond) implements Serializable {
    public static RateLimit of(ReadableConfig options, ConfigOption<Long> option) {
        return new RateLimit(options.getOptional(option).map(Long::doubleValue).orElse(Double.POSITIVE_INFINITY));
    }

    /** Gives what a subtask runs before each row, and which waits until the row is due. */
    public Runnable pace(int subtasks) {
        if (Double.isInfinite(rowsPerSecond)) {
            return () -> {};
        }
        return RateLimiter.create(rowsPerSecond / subtasks)::acquire;
    }
}
