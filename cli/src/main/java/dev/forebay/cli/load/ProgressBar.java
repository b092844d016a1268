package dev.forebay.cli.load;

import java.time.Duration;
import java.util.Locale;
import java.util.function.Consumer;

/** One line that is redrawn in place, and wiped at the end. */
final class ProgressBar implements AutoCloseable {
    private static final long REDRAW_NANOS = Duration.ofMillis(100).toNanos();
    private static final int LONGEST_BAR = 40;
    private static final int FIGURES_WIDTH = 48;

    private final Consumer<String> out;
    private final int width;
    private final long began = System.nanoTime();
    private long nextRedraw = began;

    /** With a {@code width} of 0 there is no terminal, and it draws nothing. */
    ProgressBar(Consumer<String> out, int width) {
        this.out = out;
        this.width = width;
    }

    /** Shows what goes on before there is any progress to measure. */
    void announce(String step) {
        if (width > 0) {
            draw(step);
        }
    }

    /** {@code done} is from 0 to 1, or NaN if the input's size is unknown. */
    void update(double done, long rows) {
        long now = System.nanoTime();
        if (width > 0 && now - nextRedraw >= 0) {
            nextRedraw = now + REDRAW_NANOS;
            draw(line(done, rows, (now - began) / 1e9, width - 1));
        }
    }

    @Override
    public void close() {
        if (width > 0) {
            draw("");
        }
    }

    static String line(double done, long rows, double seconds, int width) {
        String line = String.format(Locale.ROOT, "%,d rows, %,.0f rows/s", rows, rows / Math.max(seconds, 0.001));
        if (!Double.isNaN(done)) {
            int length = Math.max(0, Math.min(LONGEST_BAR, width - FIGURES_WIDTH));
            int filled = (int) (length * Math.min(done, 1));
            String bar = "█".repeat(filled) + "░".repeat(length - filled);
            line = String.format(Locale.ROOT, "%s %3d%%  %s", bar, (int) (100 * Math.min(done, 1)), line);
        }
        return line;
    }

    /** Spaces wipe the line before on any terminal, with no escape sequence. */
    private void draw(String line) {
        out.accept("\r" + (line + " ".repeat(width)).substring(0, width - 1) + "\r");
    }
}
