package dev.forebay.model.table;

/** The rules by which a table's definition may change. */
public final class TableAlterations {
    private TableAlterations() {}

    /** The next definition. Its schema version is greater if its columns differ. */
    public static TableDefinition apply(TableDefinition table, TableChange change) {
        throw new UnsupportedOperationException("SEAM");
    }
}
