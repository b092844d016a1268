package dev.forebay.gateway.metastore;

import dev.forebay.model.table.TableDefinition;
import java.util.function.Function;

/**
 * Where the files are, as paths or URIs.
 *
 * @param tables gives the folder of a table's Hudi files
 */
public record Places(String warehouse, Function<TableDefinition, String> tables) {
    String of(TableDefinition table) {
        return qualified(tables.apply(table));
    }

    /**
     * An engine that tries to create a table writes into its database's folder before the metastore can refuse. That
     * must not be the folder in which Forebay would keep a table of the same name.
     */
    String ofDatabases() {
        return qualified(warehouse) + "/.refused";
    }

    /** Hadoop would look for a bare path on its default file system. It takes a URI letter for letter. */
    private static String qualified(String place) {
        return place.startsWith("/") ? "file:" + place : place;
    }
}
