package dev.forebay.ingest;

import dev.forebay.model.table.TableDefinition;

/**
 * A line of JSON between changes that says where to resume, such as <code>{"_position":"p7:12,9"}</code>. It is not a
 * row, and loading skips it.
 */
public final class PositionLine {
    static final String USUAL_FIELD = "_position";

    private PositionLine() {}

    /** Like a change column, it takes more leading underscores while a column of the table has its name. */
    public static String fieldIn(TableDefinition table) {
        String name = USUAL_FIELD;
        while (table.findColumn(name).isPresent()) {
            name = "_" + name;
        }
        return name;
    }
}
