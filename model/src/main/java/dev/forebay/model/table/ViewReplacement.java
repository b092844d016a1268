package dev.forebay.model.table;

import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** Gives a materialized view another query. It stays the same table, and a column of the same name and type the same column. */
final class ViewReplacement {
    private ViewReplacement() {}

    static TableDefinition of(TableDefinition view, TableSpec spec) {
        if (!view.isView()) {
            throw refusal(view, "it is a table, not a materialized view");
        }
        Map<String, String> options = new TreeMap<>(new TableOptions(spec.options()).given());
        for (String kept : List.of(TableOptions.SHARDS, TableOptions.BUCKETS)) {
            Optional.ofNullable(view.options().given().get(kept)).ifPresent(value -> options.putIfAbsent(kept, value));
        }
        keepIndexes(view, spec, options);
        TableDefinition fresh = new TableSpec(
                        view.name(), spec.columns(), spec.primaryKey(), spec.partitionedBy(), options)
                .define(view.id());
        if (fresh.shards() != view.shards()
                || fresh.options().buckets() != view.options().buckets()) {
            throw refusal(view, "its shards and buckets cannot change; drop it and create it anew");
        }
        List<Column> columns = new ArrayList<>();
        int lastId = view.lastColumnId();
        for (Column column : fresh.columns()) {
            Optional<Column> old = view.findColumn(column.name())
                    .filter(same ->
                            same.type().equals(column.type()) && same.lakeName().equals(column.lakeName()));
            int id = old.isPresent() ? old.get().id() : ++lastId;
            columns.add(new Column(id, column.name(), column.lakeName(), column.type(), column.nullable()));
        }
        List<Column> placing = fresh.mergeKey().stream()
                .map(column -> columns.get(fresh.indexOf(column)))
                .toList();
        if (!placing.equals(view.mergeKey())) {
            throw refusal(view, "its partition columns cannot change; drop it and create it anew");
        }
        return (columns.equals(view.columns()) ? view : view.withColumns(columns)).withOptions(fresh.options());
    }

    /** An index goes with its column. */
    private static void keepIndexes(TableDefinition view, TableSpec spec, Map<String, String> options) {
        for (SecondaryIndex index : view.options().indexes()) {
            if (spec.columns().stream()
                    .anyMatch(column -> Names.fold(column.name()).equals(Names.fold(index.column()))
                            && SecondaryIndex.takes(column.type()))) {
                options.putIfAbsent(index.option(), index.column());
            }
        }
    }

    private static ForebayException refusal(TableDefinition view, String reason) {
        return new ForebayException(ErrorCode.INVALID_DEFINITION, "Cannot replace " + view.name() + ": " + reason);
    }
}
