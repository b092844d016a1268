package dev.forebay.model.consumers;

import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import java.time.Duration;

/** The limits of consumer groups. Every node holds all of their state in memory. */
public final class GroupLimits {
    public static final int MAX_GROUPS = 10_000;
    public static final int MAX_NAME_CHARS = 500;
    public static final int MAX_MEMBERS = 1000;
    public static final int MAX_PROTOCOLS = 16;

    /** Of a group's members, and again of its assignments. */
    public static final int MAX_GROUP_BYTES = 4 << 20;

    /** Of the members and assignments of all groups. */
    public static final int MAX_MEMBERSHIP_BYTES = 32 << 20;

    /** Of all groups, with those that wait in transactions. */
    public static final int MAX_OFFSETS = 100_000;

    public static final int MAX_METADATA_CHARS = 4096;
    public static final int MAX_ALL_METADATA_CHARS = 8 << 20;
    public static final Duration MIN_SESSION = Duration.ofSeconds(1);
    public static final Duration MAX_SESSION = Duration.ofMinutes(30);

    /** How long a group with no members outlives its last member and its last commit. */
    public static final Duration RETENTION = Duration.ofDays(7);

    public static final Duration RETENTION_WITHOUT_OFFSETS = Duration.ofMinutes(10);

    private GroupLimits() {}

    public static boolean isName(String name) {
        return !name.isEmpty() && name.length() <= MAX_NAME_CHARS;
    }

    public static boolean isSession(long millis) {
        return millis >= MIN_SESSION.toMillis() && millis <= MAX_SESSION.toMillis();
    }

    /** @param what such as "A group's name" */
    public static void checkName(String what, String name) {
        if (!isName(name)) {
            throw new ForebayException(
                    ErrorCode.INVALID_ARGUMENT, "%s must have from 1 to %d characters".formatted(what, MAX_NAME_CHARS));
        }
    }

    public static void checkGroup(String name) {
        checkName("A consumer group's name", name);
    }
}
