package dev.forebay.model.table;

import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;

/** Which of a raw topic's records leave its incremental view. The lake keeps them all. */
public enum CleanupPolicy {
    /** Those past {@code changelog.retention}. */
    DELETE("delete"),
    /** Of those, only the ones that a later record of their shard with the same key replaces. */
    COMPACT("compact"),
    COMPACT_AND_DELETE("compact,delete");

    private final String spelling;

    CleanupPolicy(String spelling) {
        this.spelling = spelling;
    }

    static CleanupPolicy parse(String text) {
        return switch (Names.fold(text).replace(" ", "")) {
            case "delete" -> DELETE;
            case "compact" -> COMPACT;
            case "compact,delete", "delete,compact" -> COMPACT_AND_DELETE;
            default ->
                throw new ForebayException(
                        ErrorCode.INVALID_DEFINITION,
                        "Table option 'cleanup.policy' must be delete, compact or compact,delete, not '" + text + "'");
        };
    }

    public boolean compacts() {
        return this != DELETE;
    }

    public boolean expires() {
        return this != COMPACT;
    }

    /** As Kafka spells it. */
    @Override
    public String toString() {
        return spelling;
    }
}
