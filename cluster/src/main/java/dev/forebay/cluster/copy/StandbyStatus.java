package dev.forebay.cluster.copy;

import java.util.List;
import java.util.stream.Stream;

/**
 * How far a standby is behind.
 *
 * @param primary its addresses; empty if this is no standby
 */
public record StandbyStatus(List<String> primary, boolean promoting, List<Lag> tables) {
    /**
     * @param table empty for a problem that is no one table's
     * @param rows changes that the primary had, when it last answered, and the standby has not
     * @param seconds how long ago the standby last held all that the primary did
     * @param problem why it is not catching up; empty if there is none
     */
    public record Lag(String table, String position, long rows, double seconds, String problem) {}

    StandbyStatus with(String problem) {
        return new StandbyStatus(
                primary,
                promoting,
                Stream.concat(tables.stream(), Stream.of(new Lag("", "", 0, 0, problem)))
                        .toList());
    }
}
