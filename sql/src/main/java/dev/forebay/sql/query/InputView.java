package dev.forebay.sql.query;

import dev.forebay.lake.Lake;
import dev.forebay.lake.LakeScan;
import dev.forebay.model.batch.ArrowSchemas;
import dev.forebay.model.batch.BatchStream;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.table.ChangeColumn;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.Names;
import dev.forebay.sql.duckdb.DuckErrors;
import dev.forebay.sql.duckdb.Literals;
import dev.forebay.sql.duckdb.Resources;
import dev.forebay.sql.duckdb.Session;
import dev.forebay.sql.syntax.ResultColumn;
import dev.forebay.tableserver.PinnedTable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.types.pojo.Schema;

/** Makes one input of a query readable in its session, as a temporary view with all of the relation's columns. */
final class InputView {
    /** The message of a query that reads a column which its plan did not. */
    static final String UNPLANNED_COLUMN = "The query read a column that its plan left out";

    private final Input input;
    private final PinnedTable pinned;
    private final Session session;
    private final BufferAllocator allocator;

    InputView(Input input, PinnedTable pinned, Session session, BufferAllocator allocator) {
        this.input = input;
        this.pinned = pinned;
        this.session = session;
        this.allocator = allocator;
    }

    /** {@code scans} must stay open as long as the session. */
    void create(Lake lake, Resources scans) {
        String source = switch (input.relation().view()) {
            case SNAPSHOT -> "(" + snapshot(scans.add(pinned.lake().scan(input.filters()))) + ")";
            case CHANGES -> changes();
            case FILES -> listed(StatusViews.files(pinned));
            case TIMELINE -> listed(StatusViews.timeline(lake.table(pinned.definition())));
            case SHARDS -> listed(StatusViews.shards(pinned));
        };
        Set<Column> needed = Set.copyOf(input.columns());
        String unplanned = DuckErrors.raise(ErrorCode.INTERNAL, Literals.text(UNPLANNED_COLUMN));
        // A column that is not needed fails when it is read, where a NULL would give a wrong row.
        String columns = input.relation().columns().stream()
                .map(column -> Literals.cast(
                                needed.contains(column) ? "source." + Names.quote(column.name()) : unplanned,
                                column.type())
                        + " AS " + Names.quote(column.name()))
                .collect(Collectors.joining(", "));
        session.execute("CREATE TEMP VIEW %s AS SELECT %s FROM %s AS source"
                .formatted(Names.quote(input.name()), columns, source));
    }

    private String snapshot(LakeScan scan) {
        long freshRows = pinned.freshPruning(input.filters()).rowsRead();
        if (freshRows == 0) {
            return scan.sql(input.columns(), Optional.empty());
        }
        Map<List<Column>, String> copies = new HashMap<>();
        Function<List<Column>, String> relation =
                input.streamed() ? this::fresh : columns -> copies.computeIfAbsent(columns, this::fresh);
        return scan.sql(input.columns(), Optional.of(new LakeScan.FreshRelation(relation, freshRows, false)));
    }

    private String fresh(List<Column> columns) {
        return rows(
                ArrowSchemas.forMerge(pinned.definition(), columns),
                () -> pinned.freshChanges(columns, input.filters()));
    }

    private String changes() {
        List<Column> columns =
                input.columns().isEmpty() ? List.of(ChangeColumn.SHARD.columnOf(pinned.definition())) : input.columns();
        return rows(ArrowSchemas.of(columns), () -> pinned.changes(columns, input.filters()));
    }

    private String listed(List<List<?>> rows) {
        List<ResultColumn> columns = input.relation().columns().stream()
                .map(column -> new ResultColumn(column.name(), column.type()))
                .toList();
        return rows(ResultColumn.schemaOf(columns), () -> new ListedRows(columns, rows, allocator));
    }

    private String rows(Schema schema, Supplier<BatchStream> opener) {
        return input.streamed() ? session.register(schema, opener) : session.copy(schema, opener);
    }
}
