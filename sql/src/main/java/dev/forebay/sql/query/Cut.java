package dev.forebay.sql.query;

import dev.forebay.lake.storage.Storage;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.table.TableHome;
import dev.forebay.model.table.TableId;
import dev.forebay.sql.duckdb.Resources;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The tables of one query, pinned. Those that it reads as they are now are pinned together. */
public final class Cut implements AutoCloseable {
    private final Map<Key, TableSource> tables = new HashMap<>();
    private final Resources pins = new Resources();

    private record Key(TableId table, Moment moment) {}

    public Cut(TableSources sources, List<Input> inputs) {
        List<TableView> views = inputs.stream()
                .map(Input::relation)
                .filter(TableView.class::isInstance)
                .map(TableView.class::cast)
                .toList();
        try {
            pinPresent(sources, views);
            for (TableView view : views) {
                if (!(view.moment() instanceof Moment.Now)) {
                    tables.computeIfAbsent(
                            new Key(view.table().id(), view.moment()), key -> pin(sources, view.table(), key.moment()));
                }
            }
        } catch (RuntimeException | Error failure) {
            pins.close();
            throw failure;
        }
    }

    public TableSource of(TableView view) {
        TableDefinition table = view.table();
        TableSource pinned = tables.get(new Key(table.id(), view.moment()));
        if (pinned == null) {
            throw new ForebayException(
                    ErrorCode.NOT_FOUND, "Table " + table.name() + " was dropped while the statement ran");
        }
        if (pinned.definition().schemaVersion() != table.schemaVersion()) {
            throw new Replanning.StalePlan("The columns of table " + table.name() + " changed while the statement ran");
        }
        return pinned;
    }

    /** The folders of those tables that are on this machine's disks, but not in the warehouse. */
    Set<Path> localHomes() {
        return tables.values().stream()
                .filter(TableSource.Local.class::isInstance)
                .flatMap(pinned -> Stream.ofNullable(pinned.definition().home()))
                .map(TableHome::uri)
                .map(Storage::path)
                .filter(path -> path.toString().startsWith("/"))
                .collect(Collectors.toSet());
    }

    @Override
    public void close() {
        pins.close();
    }

    private void pinPresent(TableSources sources, List<TableView> views) {
        Map<TableId, TableDefinition> wanted = new LinkedHashMap<>();
        views.stream()
                .filter(view -> view.moment() instanceof Moment.Now)
                .forEach(view -> wanted.put(view.table().id(), view.table()));
        if (!wanted.isEmpty()) {
            Replanning.pinning(() -> sources.pin(List.copyOf(wanted.values())))
                    .forEach(pinned ->
                            tables.put(new Key(pinned.definition().id(), new Moment.Now()), pins.add(pinned)));
        }
    }

    private TableSource pin(TableSources sources, TableDefinition table, Moment moment) {
        if (moment instanceof Moment.Pinned edit) {
            return new TableSource.Local(edit.pinned());
        }
        if (moment instanceof Moment.ForeignRows foreign) {
            return new TableSource.Local(foreign.pinned());
        }
        if (moment instanceof Moment.BesideEdit other) {
            return other.source();
        }
        if (moment instanceof Moment.BeforeEdit edit) {
            TableSource past = pin(sources, table, edit.past());
            return edit.start().position().hasReached(past.position()) ? past : new TableSource.Local(edit.start());
        }
        return pins.add(Replanning.pinning(() -> moment instanceof Moment.AtTime at
                ? sources.pinAt(table, at.time())
                : sources.pinAt(table, ((Moment.AtSavepoint) moment).savepoint().position())));
    }
}
