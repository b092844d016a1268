package dev.forebay.lake.adopt;

import dev.forebay.lake.layout.HoodieProperties;
import dev.forebay.lake.layout.TableContext;
import dev.forebay.model.table.TableDefinition;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.List;
import java.util.Properties;

/** A table's {@code hoodie.properties}, as it changes hands. */
final class TableProperties {

    /** Spark's writers and catalogs know a table by these, and the checksum is of the two names. */
    private static final List<String> NAMES =
            List.of("hoodie.database.name", "hoodie.table.name", "hoodie.table.checksum");

    private TableProperties() {}

    static Properties parse(byte[] bytes) throws IOException {
        Properties properties = new Properties();
        properties.load(new ByteArrayInputStream(bytes));
        return properties;
    }

    /** Those of a table that Forebay made, under the name that its owner gave it. */
    static Properties upgraded(TableDefinition table, byte[] owners) throws IOException {
        Properties before = parse(owners);
        Properties after = parse(HoodieProperties.of(table));
        NAMES.forEach(key -> after.compute(key, (same, ours) -> before.get(key)));
        return after;
    }

    /** Hadoop's local file system keeps a checksum beside each file that it writes, and would refuse other contents. */
    static void write(TableContext context, Properties properties) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        properties.store(bytes, null);
        context.files().delete(List.of(context.folder().hoodie().resolve(".hoodie.properties.crc")));
        context.files().replace(context.folder().properties(), bytes.toByteArray());
    }
}
