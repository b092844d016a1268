package dev.forebay.gateway.kafka.produce;

import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.slf4j.LoggerFactory;

/** Tells why producers were refused, which many answers have no room for and librdkafka does not show. */
final class RefusalLog {
    static final RefusalLog OF_PROCESS = new RefusalLog(LoggerFactory.getLogger(RefusalLog.class)::info);

    private static final int LINES_PER_SECOND = 10;

    private final Consumer<String> out;
    private long secondBeganNanos;
    private int lines;
    private long leftOut;

    RefusalLog(Consumer<String> out) {
        this.out = out;
    }

    synchronized void note(String whom, String reason, long nowNanos) {
        if (lines == 0 || nowNanos - secondBeganNanos >= TimeUnit.SECONDS.toNanos(1)) {
            secondBeganNanos = nowNanos;
            lines = 0;
        }
        if (lines == LINES_PER_SECOND) {
            leftOut++;
            return;
        }
        lines++;
        String line = "Refused %.500s: %.1000s".formatted(whom, reason).replaceAll("\\p{Cntrl}", " ");
        out.accept(leftOut == 0 ? line : line + " (and " + leftOut + " refusals before it)");
        leftOut = 0;
    }
}
