package dev.forebay.lake.index;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.forebay.lake.DataFile;
import dev.forebay.lake.merge.FileSchemas;
import dev.forebay.model.table.SecondaryIndex;
import dev.forebay.model.table.TableDefinition;
import java.util.Locale;
import java.util.UUID;

/** What an index's files depend on. Its name and that of its column are no part of it, so a rename builds nothing. */
record IndexId(int column, SecondaryIndex.Kind kind) {
    static IndexId of(TableDefinition table, SecondaryIndex index) {
        return new IndexId(table.column(index.column()).id(), index.kind());
    }

    static IndexId parse(String text) {
        int dot = text.indexOf('.');
        return new IndexId(
                Integer.parseInt(text, 0, dot, 10),
                SecondaryIndex.Kind.valueOf(text.substring(dot + 1).toUpperCase(Locale.ROOT)));
    }

    /** Begins the names of all the index files of a base file. */
    static String tagOf(TableDefinition table, DataFile base) {
        String identity = table.id() + "/" + base.rows() + "/" + base.bytes() + "/" + base.path();
        return UUID.nameUUIDFromBytes(identity.getBytes(UTF_8)).toString();
    }

    String fileName(TableDefinition table, DataFile base) {
        return tagOf(table, base) + "." + this;
    }

    /** A file of no known schema version is read by the names of the day, so what a column holds in it can change. */
    static boolean canIndex(DataFile file) {
        return !file.isLog() && file.rows() > 0 && file.schemaVersion() != 0;
    }

    /** False if the column was added after the file was written. Such a file matches no value, and needs no index. */
    boolean isStoredIn(TableDefinition table, DataFile base) {
        return FileSchemas.columnsOf(table, base).stream().anyMatch(stored -> stored.id() == column);
    }

    @Override
    public String toString() {
        return column + "." + kind;
    }
}
