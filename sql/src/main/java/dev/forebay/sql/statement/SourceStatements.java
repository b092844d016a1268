package dev.forebay.sql.statement;

import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.service.Catalog;
import dev.forebay.model.service.SourceComparison;
import dev.forebay.model.service.SourceService;
import dev.forebay.model.service.SourceStatus;
import dev.forebay.model.table.ColumnType.Scalar;
import dev.forebay.model.table.Names;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.table.TableName;
import dev.forebay.sql.duckdb.Literals;
import dev.forebay.sql.duckdb.Run;
import dev.forebay.sql.syntax.Procedure;
import dev.forebay.sql.syntax.ResultColumn;
import dev.forebay.sql.syntax.Statement;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** Runs the statements and the procedures that are about sources. */
public final class SourceStatements {
    static final List<ResultColumn> COMPARISON_COLUMNS = List.of(
            new ResultColumn("table_name", Scalar.VARCHAR),
            new ResultColumn("equal", Scalar.BOOLEAN),
            new ResultColumn("source_rows", Scalar.BIGINT),
            new ResultColumn("rows", Scalar.BIGINT),
            new ResultColumn("source_checksum", Scalar.VARCHAR),
            new ResultColumn("checksum", Scalar.VARCHAR),
            new ResultColumn("changing", Scalar.BIGINT),
            new ResultColumn("note", Scalar.VARCHAR));

    private final Catalog catalog;
    private final Supplier<SourceService> service;

    public SourceStatements(Catalog catalog, Supplier<SourceService> service) {
        this.catalog = catalog;
        this.service = service;
    }

    /** One source, and perhaps one of its tables. */
    private record Subject(String source, Optional<String> table) {}

    public void run(Statement.OfSource statement, Run run) {
        run.liftTimeLimit();
        run.leavePlace();
        if (statement instanceof Statement.CreateSource create) {
            service.get().create(create.name(), create.options(), create.ifNotExists(), run::check);
        } else if (statement instanceof Statement.AlterSource alter) {
            service.get().alter(alter.name(), alter.set(), alter.reset());
        } else if (statement instanceof Statement.PauseSource pause) {
            service.get().setPaused(pause.name(), pause.paused());
        } else if (statement instanceof Statement.DropSource drop) {
            service.get().drop(drop.name(), drop.ifExists(), drop.force());
        }
    }

    String createStatement(String name) {
        SourceStatus source = find(name)
                .orElseThrow(() -> new ForebayException(ErrorCode.NOT_FOUND, "Source " + name + " does not exist"));
        return source.options().entrySet().stream()
                .map(option -> Literals.text(option.getKey()) + " = " + Literals.text(option.getValue()))
                .collect(Collectors.joining(
                        ",\n  ", "CREATE SOURCE " + Names.quote(source.name()) + " WITH (\n  ", "\n)"));
    }

    /** Has a source catch up, if the name is its own or its table's. True if no table has the name. */
    boolean sync(TableName name, Run run) {
        Optional<TableDefinition> table = catalog.find(name);
        Optional<SourceStatus> source = table.isEmpty()
                ? find(name.toString())
                : table.flatMap(found -> found.options().source())
                        .flatMap(this::find)
                        .filter(found -> found.state() != SourceStatus.State.PAUSED);
        if (source.isPresent()) {
            run.leavePlace();
            service.get().sync(source.get().name(), run::check);
            find(source.get().name()).stream()
                    .flatMap(now -> now.tables().stream())
                    .filter(each -> table.isPresent()
                            && each.mirror().equals(name)
                            && each.state() == SourceStatus.State.PAUSED)
                    .findFirst()
                    .ifPresent(paused -> {
                        throw new ForebayException(
                                ErrorCode.QUERY_FAILED,
                                "Table %s is paused: %s"
                                        .formatted(name, paused.note().orElse("")));
                    });
        }
        return table.isEmpty() && source.isPresent();
    }

    void resync(Statement.Call call, Run run) {
        Subject subject = subjectOf(call);
        run.leavePlace();
        service.get().resync(subject.source, subject.table, run::check);
    }

    List<List<?>> verify(Statement.Call call, Run run) {
        Subject subject = subjectOf(call);
        run.leavePlace();
        return service.get().verify(subject.source, subject.table, run::check).stream()
                .<List<?>>map(SourceStatements::row)
                .toList();
    }

    private static List<?> row(SourceComparison comparison) {
        String name = comparison.mirror().toString();
        if (comparison instanceof SourceComparison.Counted found) {
            return Arrays.asList(
                    name,
                    found.source().equals(found.own()),
                    found.source().rows(),
                    found.own().rows(),
                    HexFormat.of().toHexDigits(found.source().checksum()),
                    HexFormat.of().toHexDigits(found.own().checksum()),
                    found.changing(),
                    null);
        }
        return Arrays.asList(
                name,
                false,
                null,
                null,
                null,
                null,
                null,
                "It is paused: " + ((SourceComparison.Paused) comparison).reason());
    }

    /** The first argument names a source, or else one of its mirrors. */
    private Subject subjectOf(Statement.Call call) {
        String name = call.table().toString();
        Optional<String> table = Optional.ofNullable(call.arguments().get(Procedure.Parameter.TABLE));
        return find(name).isPresent() || table.isPresent()
                ? new Subject(name, table)
                : service.get().list().stream()
                        .filter(source -> source.tables().stream()
                                .anyMatch(each -> each.mirror().equals(call.table())))
                        .findFirst()
                        .map(source -> new Subject(source.name(), Optional.of(name)))
                        .orElse(new Subject(name, table));
    }

    private Optional<SourceStatus> find(String name) {
        return service.get().list().stream()
                .filter(source -> Names.fold(source.name()).equals(Names.fold(name)))
                .findFirst();
    }
}
