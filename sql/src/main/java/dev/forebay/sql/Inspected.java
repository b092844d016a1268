package dev.forebay.sql;

import dev.forebay.model.service.Catalog;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.table.TableName;
import dev.forebay.sql.syntax.Procedure;
import dev.forebay.sql.syntax.Statement;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/**
 * A parsed statement, with what decides where it runs best.
 *
 * @param tables the one that it writes, or else the relations that it is known to read
 */
public record Inspected(Statement statement, Kind kind, List<TableName> tables) {
    /** What a statement needs of the node that runs it. */
    public enum Kind {
        /** Nothing, though it is quickest where its tables are. It can be repeated. A view's owner is asked first. */
        READS,
        /** That it owns the table. */
        WRITES,
        /** That it can own a new table. */
        FILLS_NEW_TABLE,
        /** Nothing: it only calls the catalog or the table services. */
        ADMINISTERS
    }

    static Inspected of(Statement statement, Catalog catalog, Function<Statement.Query, List<TableName>> namesIn) {
        if (statement instanceof Statement.Query query) {
            return new Inspected(statement, Kind.READS, namesIn.apply(query));
        } else if (statement instanceof Statement.Explain explain) {
            return new Inspected(statement, Kind.READS, namesIn.apply(explain.query()));
        } else if (statement instanceof Statement.CreateTable create
                && create.query().isPresent()) {
            return new Inspected(statement, Kind.FILLS_NEW_TABLE, List.of());
        } else if (statement instanceof Statement.CreateView create) {
            return catalog.find(create.name()).isPresent()
                    ? new Inspected(statement, Kind.WRITES, List.of(create.name()))
                    : new Inspected(statement, Kind.FILLS_NEW_TABLE, List.of());
        } else if (statement instanceof Statement.RefreshView refresh) {
            return new Inspected(statement, Kind.READS, List.of(refresh.name()));
        } else if (statement instanceof Statement.Call call
                && call.procedure() == Procedure.SYNC
                && catalog.find(call.table()).filter(TableDefinition::isView).isPresent()) {
            return new Inspected(statement, Kind.READS, List.of(call.table()));
        }
        return targetOf(statement)
                .map(table -> new Inspected(statement, Kind.WRITES, List.of(table)))
                .orElseGet(() -> new Inspected(statement, Kind.ADMINISTERS, List.of()));
    }

    private static Optional<TableName> targetOf(Statement statement) {
        if (statement instanceof Statement.Insert insert) {
            return Optional.of(insert.table());
        } else if (statement instanceof Statement.Update update) {
            return Optional.of(update.target().table());
        } else if (statement instanceof Statement.Delete delete) {
            return Optional.of(delete.target().table());
        } else if (statement instanceof Statement.Truncate truncate) {
            return Optional.of(truncate.table());
        } else if (statement instanceof Statement.Call call && call.procedure() == Procedure.RESTORE) {
            return Optional.of(call.table());
        }
        return Optional.empty();
    }
}
