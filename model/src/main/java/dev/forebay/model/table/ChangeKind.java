package dev.forebay.model.table;

/**
 * What a stored change of a {@link TableDefinition#isResolved resolved} table is to its readers. A before-image is
 * stored as a delete, so the merge rule needs to know none of them. Stored by
 * ordinal.
 */
public enum ChangeKind {
    UPSERT(ChangeColumn.UPSERT),
    INSERT(ChangeColumn.INSERT),
    UPDATE_BEFORE(ChangeColumn.UPDATE_BEFORE),
    UPDATE_AFTER(ChangeColumn.UPDATE_AFTER),
    DELETE(ChangeColumn.DELETE),
    /** A delete that leaves no tombstone. */
    FORGET(ChangeColumn.DELETE),
    /** There only for merges: a tombstone that takes no row away, or a key's winner again, after another writer's late change. */
    UNLISTED(""),
    /** Takes a tombstone away. */
    UNLISTED_FORGET("");

    private final String operation;

    ChangeKind(String operation) {
        this.operation = operation;
    }

    /** Its {@code _op}. */
    public String operation() {
        return operation;
    }

    /** Whether the incremental view has it. Its offset is passed over otherwise. */
    public boolean isListed() {
        return !operation.isEmpty();
    }

    public boolean forgets() {
        return this == FORGET || this == UNLISTED_FORGET;
    }
}
