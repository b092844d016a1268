package dev.forebay.sources.database;

import java.util.List;

/**
 * One table of another database, as its catalog describes it now.
 *
 * @param from how a query names it
 * @param key empty if it has none
 * @param caveat what its mirror lacks; else empty
 */
public record TableShape(
        String schema,
        String table,
        String from,
        List<SourceColumn> columns,
        List<String> key,
        Logging logging,
        String caveat) {

    /**
     * How its changes reach the log.
     *
     * @param identity changes when it is another table, or when the log may have missed some of it
     * @param storage changes when its rows are written anew; of a partitioned table, one for each partition
     * @param columnEdits changes when any column is altered, even to the type that it had
     * @param hasOldRows whether an update or a delete has the whole old row, and not only its key
     * @param obstacle why it cannot be taken in, with the fix; else empty
     */
    public record Logging(
            String identity,
            List<String> storage,
            String columnEdits,
            boolean isPartitioned,
            boolean hasOldRows,
            String obstacle) {
        /** Ends the storage of a partition that is no longer its first. */
        public static final String REWRITTEN = "r";

        public static final Logging PLAIN = new Logging("", List.of(), "", false, true, "");

        public Logging blockedBy(String reason) {
            return new Logging(
                    identity, storage, columnEdits, isPartitioned, hasOldRows, obstacle.isEmpty() ? reason : obstacle);
        }

        public Logging alsoKnownBy(String more) {
            return new Logging(identity + " " + more, storage, columnEdits, isPartitioned, hasOldRows, obstacle);
        }
    }

    public static String nameOf(String schema, String table) {
        return schema.isEmpty() ? table : schema + "." + table;
    }

    public String name() {
        return nameOf(schema, table);
    }

    public TableShape with(Logging other) {
        return new TableShape(schema, table, from, columns, key, other, caveat);
    }
}
