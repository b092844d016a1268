package dev.forebay.sources.database;

import java.util.List;

/** One kind of database, at the address that a source's options give. */
public interface DatabaseServer {
    /** The schema, or in MySQL the database, of a table whose name has none. Empty if there is no such one. */
    String defaultSchema();

    Jdbc connect();

    /** Those that are chosen, and that the user can see. */
    List<TableShape> tables(Jdbc jdbc, TableChoice choice);

    /** What a driver needs to give a large result bit by bit. */
    int firstFetchSize();

    /** All that the connection reads from now on is of one moment. */
    void beginSnapshot(Jdbc jdbc, TableShape table);
}
