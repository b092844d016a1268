package dev.forebay.sources.kafka.format;

/**
 * What one record asks for.
 *
 * @param row empty in a delete that has only the record's key to go by
 * @param before the row that an update replaces, as far as it is known
 * @param isCaptured whether it came in Debezium's envelope
 */
public record Change(Kind kind, Fields row, Fields before, boolean isCaptured) {
    /** An insert replaces a row with the same key. */
    public enum Kind {
        INSERT,
        UPDATE,
        DELETE,
        TRUNCATE
    }

    static Change insert(Fields row) {
        return new Change(Kind.INSERT, row, Fields.none(), false);
    }
}
