package dev.forebay.sql.statement;

import dev.forebay.model.table.Column;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.table.TableName;
import dev.forebay.sql.duckdb.Run;
import dev.forebay.sql.query.Output;
import dev.forebay.sql.query.PlannedQuery;
import dev.forebay.sql.query.QueryPlanner;
import dev.forebay.sql.query.QueryResult;
import dev.forebay.sql.query.QueryRunner;
import dev.forebay.sql.query.StartedEdit;
import dev.forebay.sql.query.TableView;
import dev.forebay.sql.syntax.Statement;
import dev.forebay.tableserver.TableEdit;
import java.nio.file.Path;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.BigIntVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.types.pojo.Schema;

/**
 * Runs UPDATE and DELETE on an append table, as an edit that removes rows by their ids. One query gives each id together
 * with the row that replaces it, so the two agree even where the statement calls {@code random()}.
 */
public final class AppendMutations {
    private final Edits edits;
    private final QueryPlanner planner;
    private final QueryRunner runner;
    private final Path scratchFolder;
    private final BufferAllocator allocator;

    public AppendMutations(
            Edits edits, QueryPlanner planner, QueryRunner runner, Path scratchFolder, BufferAllocator allocator) {
        this.edits = edits;
        this.planner = planner;
        this.runner = runner;
        this.scratchFolder = scratchFolder;
        this.allocator = allocator;
    }

    void update(Statement.Update update, Run run) {
        List<String> values = update.assignments().stream()
                .map(each -> "(" + each.expression() + ")")
                .toList();
        List<TableName> read = planner.namesIn(update.target().select(values), run);
        edits.change("UPDATE", update.target().table(), read, run, started -> {
            TableEdit edit = started.edit();
            TableDefinition table = edit.pinned().definition();
            Column rowId = TableView.rowId(table);
            Assignments assignments = new Assignments(update, table);
            PlannedQuery query = planner.within(started)
                    .planPicking(update.target().selectOnce(rowId, assignments.valuesThen(List.of(rowId))), run);
            assignments.checkWidth(query, 1);
            Output rows = new RowLayout(table, query).assign(table.columns()).output(false);
            apply(edit, query, rows, run);
        });
    }

    void delete(Statement.Target target, Run run) {
        List<TableName> read = planner.namesIn(target.select(List.of("1")), run);
        edits.change("DELETE", target.table(), read, run, started -> {
            TableEdit edit = started.edit();
            if (target.where().isEmpty() && target.joined().isEmpty()) {
                run.countChanged(countRows(started, run));
                edit.commitReplacingAll();
                return;
            }
            Column rowId = TableView.rowId(edit.pinned().definition());
            PlannedQuery query = planner.within(started)
                    .planPicking(target.selectOnce(rowId, List.of(target.reference(rowId))), run);
            apply(edit, query, new Output(List.of(), new Schema(List.of())), run);
        });
    }

    private long countRows(StartedEdit started, Run run) {
        TableName table = started.edit().pinned().definition().name();
        PlannedQuery query = planner.within(started).plan("SELECT count(*) FROM " + table.toSql(), run);
        try (QueryResult count = runner.open(query, Output.of(query), run)) {
            count.next();
            return ((BigIntVector) count.batch().getVector(0)).get(0);
        }
    }

    /** The query's last column is the row id. {@code newRows} has no column if nothing replaces the rows. */
    private void apply(TableEdit edit, PlannedQuery query, Output newRows, Run run) {
        int width = newRows.expressions().size();
        Output output = newRows.and(Output.column(query.columns().size() - 1), RemovedRows.FIELD);
        try (RemovedRows removed = new RemovedRows(scratchFolder, allocator)) {
            try (QueryResult rows = runner.open(query, output, run)) {
                run.countChanged(0);
                while (rows.next()) {
                    run.countChanged(run.changedRows() + rows.batch().getRowCount());
                    List<FieldVector> vectors = rows.batch().getFieldVectors();
                    removed.add(vectors.get(width));
                    if (width > 0) {
                        ResultWriter.add(
                                new VectorSchemaRoot(
                                        newRows.schema(),
                                        vectors.subList(0, width),
                                        rows.batch().getRowCount()),
                                edit::add);
                    }
                }
            }
            run.check();
            if (!removed.isEmpty()) {
                edit.commitRemoving(removed);
            }
        }
    }
}
