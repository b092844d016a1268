package dev.forebay.model.table;

import dev.forebay.model.error.ForebayException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * An index on one column. It is kept among the table's options, as {@code 'index.NAME' = 'column'} or
 * {@code 'bloom.NAME' = 'column'}.
 */
public record SecondaryIndex(String name, Kind kind, String column) {
    public static final int MAX_PER_TABLE = 16;

    /** With decimals, the types whose values are equal only if they are stored alike. */
    private static final Set<ColumnType> TYPES = Set.of(
            ColumnType.Scalar.TINYINT,
            ColumnType.Scalar.SMALLINT,
            ColumnType.Scalar.INTEGER,
            ColumnType.Scalar.BIGINT,
            ColumnType.Scalar.VARCHAR,
            ColumnType.Scalar.UUID,
            ColumnType.Scalar.DATE,
            ColumnType.Scalar.TIMESTAMP,
            ColumnType.Scalar.TIMESTAMPTZ);

    /** What an index keeps of each base file. */
    public enum Kind {
        /** Its rows in the column's order, and a Bloom filter. */
        SORTED("index."),
        /** Only a Bloom filter. */
        BLOOM("bloom.");

        private final String prefix;

        Kind(String prefix) {
            this.prefix = prefix;
        }

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    public SecondaryIndex {
        name = Names.fold(Names.check("index", name));
    }

    /** The key of the option that defines it. */
    public String option() {
        return kind.prefix + name;
    }

    static boolean isKey(String foldedKey) {
        return Stream.of(Kind.values()).anyMatch(kind -> foldedKey.startsWith(kind.prefix));
    }

    static List<SecondaryIndex> parse(Map<String, String> given) {
        List<SecondaryIndex> indexes = new ArrayList<>();
        given.forEach((key, column) -> Stream.of(Kind.values())
                .filter(kind -> key.startsWith(kind.prefix))
                .forEach(kind -> indexes.add(new SecondaryIndex(key.substring(kind.prefix.length()), kind, column))));
        return List.copyOf(indexes);
    }

    /** The options after a column has got another name, or has been dropped with its indexes. */
    static Map<String, String> following(Map<String, String> options, String column, Optional<String> renamed) {
        Map<String, String> next = new TreeMap<>(options);
        for (SecondaryIndex index : parse(options)) {
            if (Names.fold(index.column).equals(Names.fold(column))) {
                next.compute(index.option(), (key, old) -> renamed.orElse(null));
            }
        }
        return next;
    }

    static boolean takes(ColumnType type) {
        return TYPES.contains(type) || type instanceof ColumnType.Decimal;
    }

    static void checkAll(TableDefinition table, Function<String, ForebayException> refusal) {
        List<SecondaryIndex> indexes = table.options().indexes();
        if (indexes.size() > MAX_PER_TABLE) {
            throw refusal.apply("it can have %d indexes at most".formatted(MAX_PER_TABLE));
        }
        for (int i = 0; i < indexes.size(); i++) {
            indexes.get(i).check(table, indexes.subList(0, i), refusal);
        }
    }

    private void check(TableDefinition table, List<SecondaryIndex> others, Function<String, ForebayException> refusal) {
        if (table.isAdopted()) {
            throw refusal.apply("it is adopted, so it can have no index before CALL upgrade");
        }
        Column indexed = DefinitionRules.columnOf(option(), column, table, refusal);
        if (!takes(indexed.type())) {
            throw refusal.apply(
                    "index '%s' needs an integer, a DECIMAL, a VARCHAR, a UUID, a DATE or a timestamp, not column '%s' as %s"
                            .formatted(name, indexed.name(), indexed.type()));
        }
        if (table.partitionColumns().contains(indexed)) {
            throw refusal.apply("index '%s' is on partition column '%s', whose folders prune without one"
                    .formatted(name, indexed.name()));
        }
        for (SecondaryIndex other : others) {
            if (other.name.equals(name)) {
                throw refusal.apply("two indexes are named '%s'".formatted(name));
            }
            if (other.kind == kind && table.column(other.column).equals(indexed)) {
                throw refusal.apply("indexes '%s' and '%s' would be the same".formatted(other.name, name));
            }
        }
    }
}
