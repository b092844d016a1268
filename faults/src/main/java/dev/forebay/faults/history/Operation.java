package dev.forebay.faults.history;

import java.util.Locale;

/**
 * One call of one client. Its times are nanoseconds of a single clock.
 *
 * @param error empty if it succeeded
 */
public record Operation(String client, long start, long end, Outcome outcome, Action action, String error) {
    @Override
    public String toString() {
        return String.format(
                        Locale.ROOT, "%.6f-%.6f %s %s %s %s", start / 1e9, end / 1e9, client, outcome, action, error)
                .strip();
    }
}
