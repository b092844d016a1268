package dev.forebay.lake.outside;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.forebay.lake.duckdb.SqlText;
import dev.forebay.lake.duckdb.TypeForm;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.ColumnType;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.value.Values;
import java.nio.charset.StandardCharsets;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.hudi.common.util.PartitionPathEncodeUtils;
import org.jspecify.annotations.Nullable;

/** SQL that reads a key's values back out of its record key and its folder, in our spelling or in Spark's. */
final class KeyTexts {
    private static final String EMPTY = "'__empty__'";
    private static final String ESCAPED = "__escaped__";

    private final TableDefinition table;

    KeyTexts(TableDefinition table) {
        this.table = table;
    }

    /** The text of one of the record key's columns. NULL if the key has another form. */
    String inRecordKey(Column column, String recordKey) {
        List<Column> columns = table.recordKeyColumns();
        int index = columns.indexOf(column);
        String text = recordKey;
        if (columns.size() > 1 || table.partitionColumns().size() > 1) {
            // Only the last value can hold the name that follows it, so the shortest match is the right one.
            String pattern = SqlText.literal(columns.stream()
                    .map(part -> part.lakeName() + (part.equals(column) ? ":(.*?)" : ":.*?"))
                    .collect(Collectors.joining(",", "(?s)^", "$")));
            text = "nullif(regexp_extract(%s, %s, 1), '')".formatted(recordKey, pattern);
        }
        ColumnType type = columns.get(index).type();
        if (type == ColumnType.Scalar.BLOB) {
            return "replace(%s, %s, '')".formatted(text, EMPTY);
        }
        if (!TypeForm.ARROW.nameOf(type).equals("VARCHAR")) {
            return text;
        }
        return "CASE WHEN %1$s = %2$s THEN '' WHEN starts_with(%1$s, '%3$s') THEN TRY(decode(unhex(%1$s[%4$d:]))) ELSE %1$s END"
                .formatted(text, EMPTY, ESCAPED, ESCAPED.length() + 1);
    }

    /** The text of a partition column, as a constant. NULL if the folder does not tell it. */
    String inFolder(Column column, String partitionPath) {
        String[] folders = partitionPath.split("/", -1);
        if (folders.length != table.partitionColumns().size() || isShortened(partitionPath)) {
            return constant(null);
        }
        String folder = folders[table.partitionColumns().indexOf(column)];
        String prefix = column.lakeName() + "=";
        String escaped = folder.startsWith(prefix) ? folder.substring(prefix.length()) : folder;
        boolean isDefault = escaped.equals(PartitionPathEncodeUtils.DEFAULT_PARTITION_PATH);
        if (isDefault && column.nullable()) {
            return constant(null);
        }
        String text = isDefault ? "" : PartitionPathEncodeUtils.unescapePathName(escaped);
        return constant(column.type() == ColumnType.Scalar.BLOB ? text.getBytes(StandardCharsets.ISO_8859_1) : text);
    }

    /** Whether a name in the path was cut to fit a folder. Hudi never escapes a tilde. */
    static boolean isShortened(String partitionPath) {
        return partitionPath.contains("%7E");
    }

    /** A value's text, as a constant that can hold any character. */
    static String constant(@Nullable Object value) {
        if (value == null) {
            return "CAST(NULL AS VARCHAR)";
        }
        String text = value instanceof byte[] bytes ? HexFormat.of().formatHex(bytes) : Values.toText(value);
        return "decode(unhex('" + HexFormat.of().formatHex(text.getBytes(UTF_8)) + "'))";
    }

    /** The value that a text spells, in the form {@link TypeForm#STORED}. Times come as microseconds or as text. */
    static String parse(String text, ColumnType type) {
        String stored = TypeForm.STORED.nameOf(type);
        String micros = "CAST(" + text + " AS BIGINT)";
        String fromMicros;
        if (type == ColumnType.Scalar.TIME) {
            fromMicros = "TIME '00:00:00' + to_microseconds(" + micros + ")";
        } else if (type == ColumnType.Scalar.TIMESTAMP || type == ColumnType.Scalar.TIMESTAMPTZ) {
            fromMicros = "make_timestamp(" + micros + ")";
        } else {
            return type == ColumnType.Scalar.BLOB ? "unhex(" + text + ")" : "CAST(%s AS %s)".formatted(text, stored);
        }
        return "CASE WHEN TRY_CAST(%1$s AS BIGINT) IS NULL THEN CAST(%1$s AS %2$s) ELSE CAST(%3$s AS %2$s) END"
                .formatted(text, stored, fromMicros);
    }
}
