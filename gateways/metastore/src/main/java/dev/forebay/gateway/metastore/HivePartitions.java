package dev.forebay.gateway.metastore;

import dev.forebay.model.batch.BatchStream;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.service.Backend;
import dev.forebay.model.service.Cancellation;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.table.TableName;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.hadoop.hive.metastore.api.Partition;
import org.apache.hadoop.hive.metastore.api.StorageDescriptor;
import org.apache.hadoop.hive.metastore.api.Table;

/** The partitions of a table that have files in the lake, as a Hive metastore holds them. */
final class HivePartitions {
    private static final Pattern ESCAPE = Pattern.compile("%(\\p{XDigit}{2})");
    private static final Pattern NEEDS_ESCAPE = Pattern.compile("[\\x00-\\x1F\\x7F\"#%'*/:=?\\\\{\\[\\]^]");

    private final Table table;

    /** The values of each partition, and its folder. */
    private final Map<List<String>, String> folders = new LinkedHashMap<>();

    HivePartitions(TableDefinition definition, Table table, Backend backend) {
        this.table = table;
        if (!definition.partitionColumns().isEmpty()) {
            foldersOf(definition, backend).forEach(folder -> folders.putIfAbsent(valuesOf(folder, definition), folder));
        }
    }

    /** The values of each partition, in the order of their folders. */
    List<List<String>> all() {
        return List.copyOf(folders.keySet());
    }

    /** @param some the first of the values, of which an empty one stands for any */
    List<List<String>> startingWith(List<String> some) {
        return all().stream()
                .filter(values -> some.size() <= values.size()
                        && IntStream.range(0, some.size())
                                .allMatch(i ->
                                        some.get(i).isEmpty() || some.get(i).equals(values.get(i))))
                .toList();
    }

    boolean has(List<String> values) {
        return folders.containsKey(values);
    }

    Partition get(List<String> values) {
        if (!has(values)) {
            throw new ForebayException(
                    ErrorCode.NOT_FOUND,
                    "Table %s.%s has no partition %s".formatted(table.getDbName(), table.getTableName(), values));
        }
        // Shallow, since a table may have many thousands of partitions, and they share their columns.
        StorageDescriptor own = table.getSd();
        StorageDescriptor storage = new StorageDescriptor(
                own.getCols(),
                own.getLocation() + "/" + folders.get(values),
                own.getInputFormat(),
                own.getOutputFormat(),
                false,
                own.getNumBuckets(),
                own.getSerdeInfo(),
                own.getBucketCols(),
                own.getSortCols(),
                own.getParameters());
        return new Partition(values, table.getDbName(), table.getTableName(), 0, 0, storage, Map.of());
    }

    String nameOf(List<String> values) {
        return IntStream.range(0, values.size())
                .mapToObj(i -> table.getPartitionKeys().get(i).getName() + "="
                        + NEEDS_ESCAPE
                                .matcher(values.get(i))
                                .replaceAll(found ->
                                        "%%%02X".formatted((int) found.group().charAt(0))))
                .collect(Collectors.joining("/"));
    }

    static List<String> valuesIn(String name) {
        return Arrays.stream(name.split("/", -1))
                .map(part -> unescape(part.substring(part.indexOf('=') + 1)))
                .toList();
    }

    /** The folders of an adopted table may lack the columns' names, and one column's value may span several. */
    private static List<String> valuesOf(String folder, TableDefinition table) {
        List<Column> columns = table.partitionColumns();
        String[] parts = folder.split("/", columns.size());
        if (folder.isEmpty() || parts.length < columns.size()) {
            throw new ForebayException(
                    ErrorCode.UNSUPPORTED,
                    "The folder '%s' of table %s does not give a value for each partition column"
                            .formatted(folder, table.name()));
        }
        return IntStream.range(0, parts.length)
                .mapToObj(i -> {
                    String prefix = columns.get(i).lakeName() + "=";
                    return unescape(parts[i].startsWith(prefix) ? parts[i].substring(prefix.length()) : parts[i]);
                })
                .toList();
    }

    private static String unescape(String text) {
        return ESCAPE.matcher(text)
                .replaceAll(
                        found -> Matcher.quoteReplacement(Character.toString(Integer.parseInt(found.group(1), 16))));
    }

    private static List<String> foldersOf(TableDefinition table, Backend backend) {
        TableName files = new TableName(table.name().database(), table.name().table() + "$files");
        List<String> found = new ArrayList<>();
        try (BatchStream rows = backend.statements()
                .execute("SELECT DISTINCT \"partition\" FROM " + files.toSql() + " ORDER BY 1", new Cancellation())) {
            while (rows.next()) {
                for (int row = 0; row < rows.batch().getRowCount(); row++) {
                    found.add(String.valueOf(rows.batch().getVector(0).getObject(row)));
                }
            }
        }
        return found;
    }
}
