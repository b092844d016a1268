package dev.forebay.sql.query;

import dev.forebay.model.table.TableName;
import dev.forebay.sql.query.QueryTree.TableReference;
import dev.forebay.sql.syntax.NameEdits;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/**
 * Gives each relation of a query a name among one connection's temporary objects. A bare name stays as it is. Those
 * objects have no databases, so {@code db.t} becomes {@code "db.t" AS t}, and so does a table of another time.
 */
final class QueryNames {
    private final Map<String, Named> byFoldedName = new LinkedHashMap<>();
    private final Map<String, String> renamed = new HashMap<>();
    private final Set<String> taken;
    private final QueryTree tree;
    private final String sql;

    /** A relation, and how often the query names it. */
    record Named(String name, Relation relation, int references) {}

    QueryNames(String userSql, QueryTree tree, Function<TableReference, Relation> resolver) {
        this.tree = tree;
        this.taken = new HashSet<>(tree.commonTables());
        tree.tables().forEach(reference -> taken.add(QueryTree.foldAscii(reference.table())));
        NameEdits edits = new NameEdits(userSql);
        for (TableReference reference : tree.tables()) {
            Relation relation = resolver.apply(reference);
            String name = reference.table();
            String variant = relation instanceof TableView view ? view.variant() : "";
            if (!reference.database().isEmpty() || !variant.isEmpty()) {
                name = renamed.computeIfAbsent(reference.name().toSql() + variant, key -> freeName(reference.name()));
                rename(reference, name, edits);
            }
            byFoldedName.merge(
                    QueryTree.foldAscii(name),
                    new Named(name, relation, 1),
                    (first, again) -> new Named(first.name(), first.relation(), first.references() + 1));
        }
        tree.tables().forEach(reference -> shortenColumns(reference, edits));
        this.sql = edits.apply();
    }

    String sql() {
        return sql;
    }

    List<Named> relations() {
        return List.copyOf(byFoldedName.values());
    }

    private void rename(TableReference reference, String name, NameEdits edits) {
        edits.replace(
                reference.byteOffset(),
                !reference.database().isEmpty(),
                name,
                reference.alias().isEmpty() ? Optional.of(aliasOf(reference)) : Optional.empty());
    }

    private void shortenColumns(TableReference reference, NameEdits edits) {
        for (QueryTree.QualifiedColumn column : tree.qualifiedColumns()) {
            if (reference.alias().isEmpty() && column.table().equals(reference.name())) {
                edits.replace(column.byteOffset(), true, aliasOf(reference), Optional.empty());
            }
        }
    }

    /** The table's bare name, unless the query tells it from another of that name by writing {@code db.t.column}. */
    private String aliasOf(TableReference reference) {
        boolean shared = tree.tables().stream()
                .anyMatch(other -> other.alias().isEmpty()
                        && other.table().equalsIgnoreCase(reference.table())
                        && !other.name().equals(reference.name()));
        boolean spelledOut = tree.qualifiedColumns().stream()
                .anyMatch(column -> column.table().equals(reference.name()));
        return shared && spelledOut && !reference.database().isEmpty()
                ? reference.database() + "." + reference.table()
                : reference.table();
    }

    private String freeName(TableName table) {
        String name = table.database() + "." + table.table();
        while (!taken.add(QueryTree.foldAscii(name))) {
            name += "_";
        }
        return name;
    }
}
