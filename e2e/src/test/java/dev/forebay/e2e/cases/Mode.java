package dev.forebay.e2e.cases;

import java.util.List;
import java.util.Random;

/** What happens between any two steps of a case. The answers must not depend on it. */
enum Mode {
    MEMORY,
    FLUSH,
    COMPACT,
    CRASH,
    MIXED;

    private static final List<String> PROCEDURES = List.of("flush", "compact");

    /** The procedures to call on each of a case's tables after a step. */
    List<String> procedures(Random dice) {
        int count = switch (this) {
            case MEMORY, CRASH -> 0;
            case FLUSH -> 1;
            case COMPACT -> 2;
            case MIXED -> dice.nextInt(3);
        };
        return PROCEDURES.subList(0, count);
    }

    boolean crashes(Random dice) {
        return this == CRASH || (this == MIXED && dice.nextDouble() < 0.3);
    }
}
