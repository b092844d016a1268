package dev.forebay.presto;

import com.facebook.presto.common.CatalogSchemaName;
import com.facebook.presto.common.predicate.TupleDomain;
import com.facebook.presto.spi.ColumnHandle;
import com.facebook.presto.spi.ColumnMetadata;
import com.facebook.presto.spi.ConnectorSession;
import com.facebook.presto.spi.ConnectorTableHandle;
import com.facebook.presto.spi.ConnectorTableLayout;
import com.facebook.presto.spi.ConnectorTableLayoutHandle;
import com.facebook.presto.spi.ConnectorTableLayoutResult;
import com.facebook.presto.spi.ConnectorTableMetadata;
import com.facebook.presto.spi.Constraint;
import com.facebook.presto.spi.PrestoException;
import com.facebook.presto.spi.SchemaTableName;
import com.facebook.presto.spi.SchemaTablePrefix;
import com.facebook.presto.spi.StandardErrorCode;
import com.facebook.presto.spi.connector.ConnectorMetadata;
import com.facebook.presto.spi.connector.ConnectorTableVersion;
import com.facebook.presto.spi.statistics.TableStatistics;
import dev.forebay.client.ForebayClient;
import dev.forebay.model.plan.ReadRequest;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.Names;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.table.TableName;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Schemas, tables, layouts and statistics, for the queries of one of Presto's transactions. */
final class ForebayMetadata implements ConnectorMetadata {
    private final ForebayClient client;
    private final PrestoTypes types;
    private final Map<String, QueryReads> queries = new HashMap<>();
    private boolean ended;

    ForebayMetadata(ForebayClient client, PrestoTypes types) {
        this.client = client;
        this.types = types;
    }

    static PrestoException ended() {
        return new PrestoException(StandardErrorCode.UNKNOWN_TRANSACTION, "The query has already ended");
    }

    synchronized QueryReads query(ConnectorSession session) {
        if (ended) {
            throw ended();
        }
        return queries.computeIfAbsent(session.getQueryId(), id -> new QueryReads(client, SessionTimes.of(session)));
    }

    void endTransaction() {
        List<QueryReads> open;
        synchronized (this) {
            ended = true;
            open = List.copyOf(queries.values());
            queries.clear();
        }
        open.forEach(QueryReads::close);
    }

    @Override
    public void cleanupQuery(ConnectorSession session) {
        QueryReads query;
        synchronized (this) {
            query = queries.remove(session.getQueryId());
        }
        if (query != null) {
            query.close();
        }
    }

    @Override
    public List<String> listSchemaNames(ConnectorSession session) {
        return Failures.translated(() -> client.query("SHOW DATABASES").toList()).stream()
                .map(row -> Names.fold(String.valueOf(row.get("name"))))
                .toList();
    }

    @Override
    public Map<String, Object> getSchemaProperties(ConnectorSession session, CatalogSchemaName schema) {
        return Map.of();
    }

    @Override
    public List<SchemaTableName> listTables(ConnectorSession session, Optional<String> schema) {
        return tablesOf(schema).stream()
                .map(table -> TableRef.of(table.name(), false).prestoName())
                .toList();
    }

    @Override
    public Map<SchemaTableName, List<ColumnMetadata>> listTableColumns(
            ConnectorSession session, SchemaTablePrefix prefix) {
        if (prefix.getTableName() != null) {
            TableRef view = getTableHandle(session, new SchemaTableName(prefix.getSchemaName(), prefix.getTableName()));
            return view == null
                    ? Map.of()
                    : Map.of(view.prestoName(), getTableMetadata(session, view).getColumns());
        }
        return tablesOf(Optional.ofNullable(prefix.getSchemaName())).stream()
                .collect(Collectors.toMap(
                        table -> TableRef.of(table.name(), false).prestoName(),
                        table -> describe(table, table.columns())));
    }

    @Override
    public @Nullable TableRef getTableHandle(ConnectorSession session, SchemaTableName name) {
        String view = name.getTableName();
        int suffixAt = view.length() - TableRef.CHANGES_SUFFIX.length();
        boolean changes = suffixAt > 0 && view.endsWith(TableRef.CHANGES_SUFFIX);
        return query(session)
                .find(new TableName(name.getSchemaName(), changes ? view.substring(0, suffixAt) : view))
                .map(table -> TableRef.of(table.name(), changes))
                .orElse(null);
    }

    @Override
    public @Nullable TableRef getTableHandle(
            ConnectorSession session, SchemaTableName name, Optional<ConnectorTableVersion> wanted) {
        TableRef view = getTableHandle(session, name);
        if (view == null || wanted.isEmpty()) {
            return view;
        }
        if (view.changes()) {
            throw new PrestoException(
                    StandardErrorCode.NOT_SUPPORTED, view + " has no earlier versions; filter it on _time instead");
        }
        return TimeTravel.to(wanted.get(), view, SessionTimes.of(session));
    }

    @Override
    public ConnectorTableMetadata getTableMetadata(ConnectorSession session, ConnectorTableHandle handle) {
        TableRef view = (TableRef) handle;
        ReadRequest whole = query(session).whole(view);
        return new ConnectorTableMetadata(view.prestoName(), describe(whole.table(), whole.wantedColumns()));
    }

    @Override
    public Map<String, ColumnHandle> getColumnHandles(ConnectorSession session, ConnectorTableHandle handle) {
        Map<String, ColumnHandle> handles = new LinkedHashMap<>();
        ReadRequest view = query(session).whole((TableRef) handle);
        view.columns()
                .forEach(name -> handles.put(
                        Names.fold(name), new ColumnRef(view.table().id().value(), name)));
        return handles;
    }

    @Override
    public ColumnMetadata getColumnMetadata(
            ConnectorSession session, ConnectorTableHandle handle, ColumnHandle column) {
        ReadRequest whole = query(session).whole((TableRef) handle);
        return describe(whole.table(), whole.column(ColumnRef.nameOf(column)));
    }

    @Override
    public ConnectorTableLayoutResult getTableLayoutForConstraint(
            ConnectorSession session,
            ConnectorTableHandle handle,
            Constraint<ColumnHandle> constraint,
            Optional<Set<ColumnHandle>> desiredColumns) {
        TableRef view = (TableRef) handle;
        QueryReads query = query(session);
        PushedFilters filters = query.filters(view, constraint.getSummary());
        // ScanNarrowing drops the columns that are not wanted. Presto may still add to desiredColumns after this call.
        Scan scan = new Scan(view, query.whole(view).columns(), filters.used(), Scan.NO_LIMIT);
        return new ConnectorTableLayoutResult(getTableLayout(session, scan), filters.unenforced());
    }

    /** Its predicate is all that {@code SHOW STATS} learns of a filter, and Presto carries it across joins. */
    @Override
    public ConnectorTableLayout getTableLayout(ConnectorSession session, ConnectorTableLayoutHandle handle) {
        Scan scan = (Scan) handle;
        TupleDomain<ColumnHandle> predicate =
                query(session).filters(scan.table(), scan.constraint()).enforced();
        return new ConnectorTableLayout(
                scan, Optional.empty(), predicate, Optional.empty(), Optional.empty(), Optional.empty(), List.of());
    }

    @Override
    public TableStatistics getTableStatistics(
            ConnectorSession session,
            ConnectorTableHandle handle,
            Optional<ConnectorTableLayoutHandle> layout,
            List<ColumnHandle> columns,
            Constraint<ColumnHandle> constraint) {
        TableRef view = (TableRef) handle;
        QueryReads query = query(session);
        TupleDomain<ColumnHandle> wanted =
                layout.map(scan -> ((Scan) scan).constraint()).orElseGet(constraint::getSummary);
        return Estimates.of(Failures.translated(() -> query.estimate(view, wanted)), query.whole(view), columns);
    }

    private List<TableDefinition> tablesOf(Optional<String> schema) {
        return Failures.translated(client::tables).stream()
                .filter(table ->
                        schema.isEmpty() || Names.fold(table.name().database()).equals(Names.fold(schema.get())))
                .toList();
    }

    private List<ColumnMetadata> describe(TableDefinition table, List<Column> columns) {
        return columns.stream().map(column -> describe(table, column)).toList();
    }

    private ColumnMetadata describe(TableDefinition table, Column column) {
        return ColumnMetadata.builder()
                .setName(Names.fold(column.name()))
                .setType(types.of(column.type()))
                .setHidden(table.hasHiddenKey() && table.primaryKey().contains(column))
                .build();
    }
}
