package dev.forebay.lake.merge;

import dev.forebay.lake.DataFile;
import dev.forebay.lake.duckdb.TypeForm;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.TableDefinition;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** Which columns a data file was written with. */
public final class FileSchemas {
    /** Our write token, or the folder of staged files. */
    private static final Pattern OURS = Pattern.compile("_0-0-0_\\d+\\.parquet$|^\\.hoodie/");

    private FileSchemas() {}

    /** A file of no known version is read by today's names. */
    public static List<Column> columnsOf(TableDefinition table, DataFile file) {
        checkKnown(table, file.schemaVersion());
        return file.schemaVersion() == 0 ? table.columns() : table.columnsAt(file.schemaVersion());
    }

    /** What today's {@code column} was when the file was written; empty if it has been added since. */
    public static Optional<Column> storedAs(TableDefinition table, DataFile file, Column column) {
        return columnsOf(table, file).stream()
                .filter(stored -> stored.id() == column.id())
                .findFirst();
    }

    /** The definition under which files of this version were written. */
    public static TableDefinition tableAt(TableDefinition table, int version) {
        checkKnown(table, version);
        return version == 0 ? table : table.atVersion(version);
    }

    /** Whether a column of the file has been dropped, renamed or widened, which a stock reader must be told to follow. */
    public static boolean needsReaderOption(TableDefinition table, DataFile file) {
        return needsReaderOption(table, file.schemaVersion());
    }

    /** The same, for any file of this version. */
    public static boolean needsReaderOption(TableDefinition table, int version) {
        return version != 0
                && version < table.schemaVersion()
                && table.columnsAt(version).stream()
                        .anyMatch(stored -> table.findColumn(stored.id())
                                .filter(now -> isStoredAlike(stored, now))
                                .isEmpty());
    }

    public static boolean isOld(TableDefinition table, DataFile file) {
        return file.schemaVersion() != 0 && file.schemaVersion() < table.schemaVersion();
    }

    /** Another writer's file can have other physical types, another order of columns, or fewer of them. */
    public static boolean isForeign(DataFile file) {
        return !file.isLog()
                && (file.schemaVersion() == 0 || !OURS.matcher(file.path()).find());
    }

    private static boolean isStoredAlike(Column then, Column now) {
        return then.lakeName().equals(now.lakeName())
                && (then.type().equals(now.type())
                        || TypeForm.STORED.nameOf(then.type()).equals(TypeForm.STORED.nameOf(now.type())));
    }

    private static void checkKnown(TableDefinition table, int version) {
        if (version > table.schemaVersion()) {
            throw new ForebayException(
                    ErrorCode.CONFLICT, "The columns of table " + table.name() + " changed while it was being read");
        }
    }
}
