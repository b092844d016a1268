package dev.forebay.model.table;

import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One version of a table's definition. {@link TableSpec#define} makes the first. */
public record TableDefinition(
        TableId id,
        TableName name,
        int schemaVersion,
        List<Column> columns,
        List<Column> primaryKey,
        List<Column> partitionColumns,
        TableOptions options,
        List<List<Column>> earlierColumns,
        @Nullable TableHome home) {

    /** The name of the key that a mirror has if its source has none. */
    public static final String ROW_KEY = "_row_key";

    public TableDefinition {
        columns = List.copyOf(columns);
        primaryKey = List.copyOf(primaryKey);
        partitionColumns = List.copyOf(partitionColumns);
        earlierColumns = List.copyOf(earlierColumns);
    }

    /** The columns of this or an earlier schema version. Their ids tell which are the same. */
    public List<Column> columnsAt(int version) {
        return version == schemaVersion ? columns : earlierColumns.get(version - 1);
    }

    /** This table with the columns of an earlier version. It has today's options, but for those that name columns which it may lack. */
    public TableDefinition atVersion(int version) {
        if (version == schemaVersion) {
            return this;
        }
        List<Column> then = columnsAt(version);
        Map<String, String> lasting = new TreeMap<>(options.given());
        lasting.keySet().removeAll(TableOptions.OF_LATER_COLUMNS);
        lasting.keySet().removeIf(SecondaryIndex::isKey);
        return new TableDefinition(
                id,
                name,
                version,
                then,
                sameAmong(then, primaryKey),
                sameAmong(then, partitionColumns),
                new TableOptions(lasting),
                earlierColumns.subList(0, version - 1),
                home);
    }

    /** The next schema version. It checks none of the rules of {@link TableAlterations} but the limit on versions. */
    public TableDefinition withColumns(List<Column> next) {
        if (schemaVersion >= TableAlterations.MAX_VERSIONS) {
            throw new ForebayException(
                    ErrorCode.LIMIT_EXCEEDED,
                    "Table %s has had %d schema versions, which is the limit; copy it with CREATE TABLE AS"
                            .formatted(name, schemaVersion));
        }
        List<List<Column>> earlier = new ArrayList<>(earlierColumns);
        earlier.add(columns);
        return new TableDefinition(
                id,
                name,
                schemaVersion + 1,
                next,
                sameAmong(next, primaryKey),
                sameAmong(next, partitionColumns),
                options,
                earlier,
                home);
    }

    public TableDefinition withOptions(TableOptions other) {
        return new TableDefinition(
                id, name, schemaVersion, columns, primaryKey, partitionColumns, other, earlierColumns, home);
    }

    public TableDefinition withHome(@Nullable TableHome other) {
        return new TableDefinition(
                id, name, schemaVersion, columns, primaryKey, partitionColumns, options, earlierColumns, other);
    }

    /** The greatest id that any version has given to a column. */
    public int lastColumnId() {
        return Stream.concat(earlierColumns.stream(), Stream.of(columns))
                .flatMap(List::stream)
                .mapToInt(Column::id)
                .max()
                .orElse(0);
    }

    public boolean isAdopted() {
        return home != null && home.adopted();
    }

    public boolean isKeyed() {
        return !primaryKey.isEmpty();
    }

    /**
     * What the merge rule tells rows apart by: the primary key, and any partition column that it leaves out. A row that
     * moves is stored as a delete in its old partition and a row in its new one.
     */
    public List<Column> mergeKey() {
        return movesRows()
                ? Stream.concat(primaryKey.stream(), partitionColumns.stream())
                        .distinct()
                        .toList()
                : primaryKey;
    }

    /** Whether its key leaves out a partition column. */
    public boolean movesRows() {
        return isKeyed() && !primaryKey.containsAll(partitionColumns);
    }

    /** Whether its owner works out each write against the row before it. This never changes in a table's life. */
    public boolean isResolved() {
        return options.hasFullChangelog() || isWide() || movesRows();
    }

    /** Whether a write leaves alone the columns that it does not hold. */
    public boolean isWide() {
        return options.wide().isPresent();
    }

    /** Whether it is a materialized view, whose primary key is one hidden column. */
    public boolean isView() {
        return options.view().isPresent();
    }

    /** Whether it is a view, or the mirror of a table that has no key of its own. */
    public boolean hasHiddenKey() {
        return isView()
                || (options.source().isPresent()
                        && primaryKey.size() == 1
                        && primaryKey.get(0).name().equals(ROW_KEY));
    }

    /** Refuses a view and a mirror. */
    public void checkTakesWrites() {
        if (isView()) {
            throw new ForebayException(
                    ErrorCode.UNSUPPORTED,
                    name + " is a materialized view, and takes no writes; write to the tables that its query reads");
        }
        if (options.source().isPresent()) {
            throw new ForebayException(
                    ErrorCode.UNSUPPORTED,
                    "Table %s is a mirror that source %s fills, and takes no other writes. Lay a view over it, or drop the source"
                            .formatted(name, options.source().get()));
        }
    }

    /** Those that a read gives unless it names others. */
    public List<Column> visibleColumns() {
        return hasHiddenKey()
                ? columns.stream()
                        .filter(column -> !primaryKey.contains(column))
                        .toList()
                : columns;
    }

    /** The columns by which users look a row up. Empty if there are none. */
    public List<Column> lookUpKey() {
        return options.view()
                .map(view ->
                        view.key().orElse(List.of()).stream().map(this::column).toList())
                .orElse(hasHiddenKey() ? List.of() : primaryKey);
    }

    /** As {@link #changeColumns}, without a hidden key. */
    public List<Column> visibleChangeColumns() {
        return changeColumns().stream()
                .filter(column -> !hasHiddenKey() || !primaryKey.contains(column))
                .toList();
    }

    /** See {@link RawTopic}. */
    public boolean isRawTopic() {
        return options.isRawTopic();
    }

    public int shards() {
        return options.shards();
    }

    public Optional<Column> orderingColumn() {
        return options.ordering().map(this::column);
    }

    public Optional<Column> eventTimeColumn() {
        return options.eventTime().map(eventTime -> column(eventTime.column()));
    }

    /** Empty if it has no watermark. A view has its sources', and a mirror its source's heartbeats. */
    public Optional<ColumnType> watermarkType() {
        return eventTimeColumn()
                .map(Column::type)
                .or(() -> options.view().flatMap(ViewOptions::timeType))
                .or(() -> options.source().map(any -> ColumnType.Scalar.TIMESTAMPTZ));
    }

    /** Empty if the table keeps repeats. */
    public List<Column> dedupColumns() {
        return options.dedup()
                .map(dedup -> dedup.key().stream().map(this::column).toList())
                .orElse(List.of());
    }

    /** The columns that option {@code sort} names. */
    public List<Column> sortColumns() {
        return options.sortOrder().stream().map(this::column).toList();
    }

    /** Hudi's record key: the primary key less the partition columns, or all of it if nothing else is left. */
    public List<Column> recordKeyColumns() {
        List<Column> rest = primaryKey.stream()
                .filter(column -> !partitionColumns.contains(column))
                .toList();
        return rest.isEmpty() ? primaryKey : rest;
    }

    /** The columns of the incremental view: the table's own, then every {@link ChangeColumn}. */
    public List<Column> changeColumns() {
        List<Column> all = new ArrayList<>(columns);
        for (ChangeColumn added : ChangeColumn.values()) {
            all.add(added.columnOf(this));
        }
        return all;
    }

    public Optional<Column> findColumn(String columnName) {
        String folded = Names.fold(columnName);
        return columns.stream()
                .filter(column -> Names.fold(column.name()).equals(folded))
                .findFirst();
    }

    public Optional<Column> findColumn(int columnId) {
        return columns.stream().filter(column -> column.id() == columnId).findFirst();
    }

    public Column column(String columnName) {
        return findColumn(columnName)
                .orElseThrow(() -> new ForebayException(
                        ErrorCode.INVALID_ARGUMENT, "Table %s has no column '%s'".formatted(name, columnName)));
    }

    /** A column of the incremental view. */
    public Column changeColumn(String columnName) {
        for (ChangeColumn added : ChangeColumn.values()) {
            if (added.nameIn(this).equalsIgnoreCase(columnName)) {
                return added.columnOf(this);
            }
        }
        return column(columnName);
    }

    public int indexOf(Column column) {
        return columns.indexOf(column);
    }

    public int[] indexesOf(List<Column> some) {
        return some.stream().mapToInt(this::indexOf).toArray();
    }

    private static List<Column> sameAmong(List<Column> columns, List<Column> wanted) {
        return wanted.stream()
                .map(one -> columns.stream()
                        .filter(column -> column.id() == one.id())
                        .findFirst()
                        .orElseThrow())
                .toList();
    }
}
