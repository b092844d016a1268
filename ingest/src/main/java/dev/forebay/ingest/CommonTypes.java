package dev.forebay.ingest;

import dev.forebay.model.table.ColumnType;
import dev.forebay.model.table.Names;
import dev.forebay.model.table.Widening;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Finds the type that holds the values of two others exactly, for files that were written as a schema changed. */
final class CommonTypes {
    private static final Map<ColumnType, Integer> INTEGER_DIGITS = Map.of(
            ColumnType.Scalar.TINYINT, 3,
            ColumnType.Scalar.SMALLINT, 5,
            ColumnType.Scalar.INTEGER, 10,
            ColumnType.Scalar.BIGINT, 19);

    private CommonTypes() {}

    static Optional<ColumnType> of(ColumnType one, ColumnType other) {
        if (Widening.allows(one, other)) {
            return Optional.of(other);
        }
        if (Widening.allows(other, one)) {
            return Optional.of(one);
        }
        if (one instanceof ColumnType.ListOf left && other instanceof ColumnType.ListOf right) {
            return of(left.element(), right.element()).map(ColumnType.ListOf::new);
        }
        if (one instanceof ColumnType.MapOf left && other instanceof ColumnType.MapOf right) {
            return of(left.key(), right.key())
                    .flatMap(key -> of(left.value(), right.value()).map(value -> new ColumnType.MapOf(key, value)));
        }
        if (one instanceof ColumnType.StructOf left && other instanceof ColumnType.StructOf right) {
            return ofMembers(left.members(), right.members());
        }
        if (Set.of(one, other).equals(Set.of(ColumnType.Scalar.DATE, ColumnType.Scalar.TIMESTAMP))) {
            return Optional.of(ColumnType.Scalar.TIMESTAMP);
        }
        return asDecimal(one).flatMap(left -> asDecimal(other).flatMap(right -> ofDecimals(left, right)));
    }

    private static Optional<ColumnType> ofMembers(List<ColumnType.Member> one, List<ColumnType.Member> other) {
        Map<String, ColumnType.Member> members = new LinkedHashMap<>();
        one.forEach(member -> members.put(Names.fold(member.name()), member));
        for (ColumnType.Member member : other) {
            ColumnType.Member known = members.getOrDefault(Names.fold(member.name()), member);
            Optional<ColumnType> type = of(known.type(), member.type());
            if (type.isEmpty()) {
                return type;
            }
            members.put(Names.fold(member.name()), new ColumnType.Member(known.name(), type.get()));
        }
        return Optional.of(new ColumnType.StructOf(List.copyOf(members.values())));
    }

    private static Optional<ColumnType> ofDecimals(ColumnType.Decimal one, ColumnType.Decimal other) {
        int scale = Math.max(one.scale(), other.scale());
        int precision = scale + Math.max(one.precision() - one.scale(), other.precision() - other.scale());
        return precision > ColumnType.Decimal.MAX_PRECISION
                ? Optional.empty()
                : Optional.of(new ColumnType.Decimal(precision, scale));
    }

    private static Optional<ColumnType.Decimal> asDecimal(ColumnType type) {
        return type instanceof ColumnType.Decimal decimal
                ? Optional.of(decimal)
                : Optional.ofNullable(INTEGER_DIGITS.get(type)).map(digits -> new ColumnType.Decimal(digits, 0));
    }
}
