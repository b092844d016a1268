package dev.forebay.lake.layout;

import dev.forebay.lake.storage.FolderNames;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.filter.Filter;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.ColumnType;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.value.Values;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.hudi.common.util.PartitionPathEncodeUtils;
import org.jspecify.annotations.Nullable;

/** Spells partition values as folders, as stock Spark does wherever that keeps different values apart. */
public final class PartitionPaths {
    private static final String DEFAULT = PartitionPathEncodeUtils.DEFAULT_PARTITION_PATH;
    /** Hudi never escapes a tilde, so this is in no stock spelling. */
    private static final String SHORTENED = "%7E";

    private static final int MAX_FOLDER_BYTES = 255;

    /** An object store allows 1,024 bytes for the whole name of a file. */
    private static final int MAX_PATH_BYTES = 520;

    private final List<Column> columns;

    public PartitionPaths(TableDefinition table) {
        columns = table.partitionColumns();
    }

    /** Empty for a table with no partition column. */
    public String of(List<@Nullable Object> values) {
        String path = of(values, MAX_FOLDER_BYTES);
        return path.getBytes(StandardCharsets.UTF_8).length <= MAX_PATH_BYTES ? path : of(values, tightFolderBytes());
    }

    /** Whether all that the partition can hold lies before {@code time}, by the first column that is a date or a timestamp. */
    public boolean endsBefore(String partitionPath, Instant time) {
        String[] folders = partitionPath.split("/", -1);
        for (int i = 0; i < columns.size(); i++) {
            ColumnType type = columns.get(i).type();
            if (type == ColumnType.Scalar.DATE
                    || type == ColumnType.Scalar.TIMESTAMP
                    || type == ColumnType.Scalar.TIMESTAMPTZ) {
                String escaped = folders[i].substring(folders[i].indexOf('=') + 1);
                if (escaped.equals(DEFAULT) || folders[i].contains(SHORTENED)) {
                    return false;
                }
                String text = PartitionPathEncodeUtils.unescapePathName(escaped);
                return type == ColumnType.Scalar.DATE
                        ? LocalDate.parse(text).isBefore(LocalDate.ofInstant(time, ZoneOffset.UTC))
                        : Instant.parse(text.replace(' ', 'T')).isBefore(time);
            }
        }
        return false;
    }

    public static String join(String partitionPath, String fileName) {
        return partitionPath.isEmpty() ? fileName : partitionPath + "/" + fileName;
    }

    /** False only if no row in the partition can pass {@code filter}, which is typed and on {@code column}. */
    public boolean mayMatch(String partitionPath, Column column, Filter filter) {
        String folder = partitionPath.split("/", -1)[columns.indexOf(column)];
        if (folder.contains(SHORTENED)) {
            return filter.operator() != Filter.Operator.IN
                    || filter.values().stream()
                            .anyMatch(value -> folder(column, value, MAX_FOLDER_BYTES)
                                            .equals(folder)
                                    || folder(column, value, tightFolderBytes()).equals(folder));
        }
        String escaped = folder.substring(column.lakeName().length() + 1);
        if (escaped.equals(DEFAULT)) {
            boolean canBeEmpty = column.type() == ColumnType.Scalar.VARCHAR || column.type() == ColumnType.Scalar.BLOB;
            return filter.matches(null) || (canBeEmpty && filter.matches(parse(column.type(), "")));
        }
        return filter.matches(parse(column.type(), PartitionPathEncodeUtils.unescapePathName(escaped)));
    }

    /** As {@link #mayMatch}, but exact. A filter that names NULL or the empty text names the one partition of both. */
    public boolean matches(String partitionPath, Column column, Filter filter) {
        String folder = partitionPath.split("/", -1)[columns.indexOf(column)];
        boolean holdsNull = folder.equals(folder(column, null, MAX_FOLDER_BYTES))
                || folder.equals(folder(column, null, tightFolderBytes()));
        if (filter.operator() == Filter.Operator.IS_NULL) {
            return holdsNull;
        }
        boolean may = mayMatch(partitionPath, column, filter);
        boolean certain = filter.operator() == Filter.Operator.IN
                || (!holdsNull && (filter.operator() == Filter.Operator.IS_NOT_NULL || !folder.contains(SHORTENED)));
        if (may && !certain) {
            throw new ForebayException(
                    ErrorCode.UNSUPPORTED,
                    "The name of partition %s does not tell whether all its rows pass the filter %s on '%s'; list the partitions' values"
                            .formatted(partitionPath, filter.operator(), column.name()));
        }
        return may;
    }

    private String of(List<@Nullable Object> values, int folderBytes) {
        return IntStream.range(0, columns.size())
                .mapToObj(i -> folder(columns.get(i), values.get(i), folderBytes))
                .collect(Collectors.joining("/"));
    }

    private int tightFolderBytes() {
        return Math.min(MAX_FOLDER_BYTES, MAX_PATH_BYTES / columns.size() - 1);
    }

    private static String folder(Column column, @Nullable Object value, int maxBytes) {
        String text = value == null ? "" : spell(value);
        String escaped =
                text.equals(DEFAULT) ? "%5F" + text.substring(1) : PartitionPathEncodeUtils.escapePartitionValue(text);

        return FolderNames.shorten(column.lakeName() + "=" + escaped, maxBytes, SHORTENED);
    }

    private static String spell(Object value) {
        // Spark reads a partition's values from its folder, and cannot read the microseconds that its own upsert
        // writes.
        if (value instanceof Instant time) {
            return time.toString().replace('T', ' ');
        }
        if (value instanceof LocalDateTime time) {
            return spell(time.toInstant(ZoneOffset.UTC));
        }
        if (value instanceof byte[] bytes) {
            return new String(bytes, StandardCharsets.ISO_8859_1);
        }
        // Negative zero equals zero, so as a key it must not get a folder of its own.
        if ((value instanceof Double || value instanceof Float) && ((Number) value).doubleValue() == 0) {
            return "0.0";
        }
        return Values.toText(value);
    }

    private static Object parse(ColumnType type, String text) {
        if (type instanceof ColumnType.Decimal) {
            return new BigDecimal(text);
        }
        return switch ((ColumnType.Scalar) type) {
            case TIMESTAMPTZ -> Instant.parse(text.replace(' ', 'T'));
            case TIMESTAMP -> LocalDateTime.ofInstant(Instant.parse(text.replace(' ', 'T')), ZoneOffset.UTC);
            case BLOB -> text.getBytes(StandardCharsets.ISO_8859_1);
            case DATE -> LocalDate.parse(text);
            case FLOAT -> Float.valueOf(text);
            case DOUBLE -> Double.valueOf(text);
            case VARCHAR, JSON -> text;
            default -> Values.coerce(type, text);
        };
    }
}
