package dev.forebay.lake.duckdb;

import dev.forebay.model.table.ColumnType;
import dev.forebay.model.table.LakeNames;
import dev.forebay.model.table.Names;
import java.util.List;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The three DuckDB types that one column type takes, and the SQL that turns one into another. */
public enum TypeForm {
    /** As a user's query sees it. */
    SQL,
    /** As DuckDB reads and writes Forebay's Arrow batches. */
    ARROW,
    /** As it lies in Parquet, within what Avro and Spark can describe. */
    STORED;

    public String nameOf(ColumnType type) {
        if (type instanceof ColumnType.ListOf list) {
            return nameOf(list.element()) + "[]";
        }
        if (type instanceof ColumnType.MapOf map) {
            return "MAP(" + nameOf(keyOf(map)) + ", " + nameOf(map.value()) + ")";
        }
        if (type instanceof ColumnType.StructOf struct) {
            List<String> names = memberNames(struct);
            return IntStream.range(0, names.size())
                    .mapToObj(i -> Names.quote(names.get(i)) + " "
                            + nameOf(struct.members().get(i).type()))
                    .collect(Collectors.joining(", ", "STRUCT(", ")"));
        }
        if (type instanceof ColumnType.Decimal) {
            return type.toString();
        }
        ColumnType.Scalar scalar = (ColumnType.Scalar) type;
        return switch (scalar) {
            case UUID, JSON -> this == SQL ? scalar.name() : "VARCHAR";
            case TIME -> this == STORED ? "VARCHAR" : scalar.name();
            case TINYINT, SMALLINT -> this == STORED ? "INTEGER" : scalar.name();
            default -> scalar.name();
        };
    }

    public List<String> memberNames(ColumnType.StructOf struct) {
        List<String> names =
                struct.members().stream().map(ColumnType.Member::name).toList();
        return this == STORED ? LakeNames.assign(names) : names;
    }

    /** SQL that turns {@code value}, which is in this form, into {@code target}. */
    public String convert(String value, ColumnType type, TypeForm target) {
        return convert(value, type, target, 0);
    }

    /** A cast matches the fields of structs by name, so a value in which any is renamed is taken apart instead. */
    private String convert(String value, ColumnType type, TypeForm target, int depth) {
        if (nameOf(type).equals(target.nameOf(type))) {
            return value;
        }
        if (!renames(type, target)) {
            return cast(value, target.nameOf(type));
        }
        String item = "_forebay_item" + depth;
        if (type instanceof ColumnType.ListOf list) {
            return "list_transform(%s, lambda %s: %s)"
                    .formatted(value, item, convert(item, list.element(), target, depth + 1));
        }
        if (type instanceof ColumnType.MapOf map) {
            return "map_from_entries(list_transform(map_entries(%s), lambda %s: struct_pack(k := %s, v := %s)))"
                    .formatted(
                            value,
                            item,
                            cast(member(item, "key"), target.nameOf(target.keyOf(map))),
                            convert(member(item, "value"), map.value(), target, depth + 1));
        }
        ColumnType.StructOf struct = (ColumnType.StructOf) type;
        List<String> from = memberNames(struct);
        List<String> to = target.memberNames(struct);
        String members = IntStream.range(0, from.size())
                .mapToObj(i -> Names.quote(to.get(i)) + " := "
                        + convert(
                                member(value, from.get(i)),
                                struct.members().get(i).type(),
                                target,
                                depth + 1))
                .collect(Collectors.joining(", "));
        return "CASE WHEN %s IS NOT NULL THEN struct_pack(%s) END".formatted(value, members);
    }

    private boolean renames(ColumnType type, TypeForm target) {
        if (type instanceof ColumnType.ListOf list) {
            return renames(list.element(), target);
        }
        if (type instanceof ColumnType.MapOf map) {
            return renames(map.value(), target);
        }
        return type instanceof ColumnType.StructOf struct
                && (!memberNames(struct).equals(target.memberNames(struct))
                        || struct.members().stream().anyMatch(member -> renames(member.type(), target)));
    }

    /** Avro's maps have only text for keys. */
    private ColumnType keyOf(ColumnType.MapOf map) {
        return this == STORED ? ColumnType.Scalar.VARCHAR : map.key();
    }

    private static String member(String struct, String name) {
        return "struct_extract(" + struct + ", " + SqlText.literal(name) + ")";
    }

    private static String cast(String value, String type) {
        return "CAST(" + value + " AS " + type + ")";
    }
}
