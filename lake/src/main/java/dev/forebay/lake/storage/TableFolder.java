package dev.forebay.lake.storage;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.forebay.lake.DataFile;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.table.TableHome;
import dev.forebay.model.table.TableName;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.regex.Pattern;

/** Where the parts of one table lie. */
public record TableFolder(Path root) {
    private static final int MAX_NAME_BYTES = 255;
    private static final Pattern UNSAFE = Pattern.compile("^[. ]|[. ]$|[^\\p{L}\\p{N}_$. -]");

    /** In the warehouse, unless the table has a home elsewhere. */
    public static TableFolder of(Path warehouse, TableDefinition table) {
        TableHome home = table.home();
        return home == null ? of(warehouse, table.name()) : new TableFolder(Storage.path(home.uri()));
    }

    public static TableFolder of(Path warehouse, TableName name) {
        return new TableFolder(warehouse.resolve(safe(name.database())).resolve(safe(name.table())));
    }

    public Path hoodie() {
        return root.resolve(".hoodie");
    }

    public Path properties() {
        return hoodie().resolve("hoodie.properties");
    }

    public Path timeline() {
        return hoodie().resolve("timeline");
    }

    public Path lock() {
        return hoodie().resolve("lock");
    }

    public Path markers() {
        return hoodie().resolve(".temp");
    }

    /** Holds the files that Hudi knows nothing of. */
    public Path ours() {
        return hoodie().resolve(".forebay");
    }

    public Path indexes() {
        return ours().resolve("indexes");
    }

    public Path of(DataFile file) {
        return root.resolve(file.path());
    }

    /** The deletes that outlived the compaction which wrote {@code base}. */
    public Path tombstonesOf(DataFile base) {
        return ours().resolve("tombstones").resolve(base.path().replaceFirst("\\.parquet$", ".tombstones"));
    }

    /** Escapes with a tilde, because Hadoop takes a percent sign in a table's path for part of a URI. */
    private static String safe(String name) {
        String escaped = UNSAFE.matcher(name)
                .replaceAll(unsafe -> HexFormat.of()
                        .withPrefix("~")
                        .withUpperCase()
                        .formatHex(unsafe.group().getBytes(UTF_8)));
        return FolderNames.shorten(escaped, MAX_NAME_BYTES, "~~");
    }
}
