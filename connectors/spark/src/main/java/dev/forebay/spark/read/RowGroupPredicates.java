package dev.forebay.spark.read;

import dev.forebay.model.filter.Filter;
import dev.forebay.model.plan.ReadRequest;
import dev.forebay.model.plan.StoredFile;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.ColumnType;
import dev.forebay.model.value.Micros;
import dev.forebay.model.value.Values;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Function;
import org.apache.parquet.filter2.predicate.FilterApi;
import org.apache.parquet.filter2.predicate.FilterPredicate;
import org.apache.parquet.filter2.predicate.Operators;
import org.apache.parquet.io.api.Binary;
import org.apache.spark.sql.types.Decimal;

/** Filters as Parquet's predicates, by which Spark's reader leaves out row groups. */
final class RowGroupPredicates {
    /** A longer list is tested as the range that it spans. */
    private static final int MAX_LISTED_VALUES = 16;

    private RowGroupPredicates() {}

    static Optional<FilterPredicate> of(ReadRequest request, StoredFile file) {
        return request.typedFilters().stream()
                .flatMap(filter -> {
                    Column column = request.column(filter.column());
                    return file
                            .storedAs(request.table(), column)
                            .filter(stored -> stored.type().equals(column.type()))
                            .flatMap(stored -> of(filter, stored.lakeName(), stored.type()))
                            .stream();
                })
                .reduce(FilterApi::and);
    }

    /** Floating-point columns are left out, because Parquet's statistics say nothing of NaN. */
    private static Optional<FilterPredicate> of(Filter filter, String name, ColumnType type) {
        if (type instanceof ColumnType.Decimal decimal) {
            if (decimal.precision() <= Decimal.MAX_INT_DIGITS()) {
                return compare(
                        filter,
                        FilterApi.intColumn(name),
                        value -> ((BigDecimal) value).unscaledValue().intValueExact());
            }
            return decimal.precision() <= Decimal.MAX_LONG_DIGITS()
                    ? compare(
                            filter,
                            FilterApi.longColumn(name),
                            value -> ((BigDecimal) value).unscaledValue().longValueExact())
                    : Optional.empty();
        }
        if (!(type instanceof ColumnType.Scalar scalar)) {
            return Optional.empty();
        }
        return switch (scalar) {
            case TINYINT, SMALLINT, INTEGER ->
                compare(filter, FilterApi.intColumn(name), value -> ((Number) value).intValue());
            case BIGINT -> compare(filter, FilterApi.longColumn(name), value -> (Long) value);
            case DATE -> compare(filter, FilterApi.intColumn(name), value -> (int) ((LocalDate) value).toEpochDay());
            case TIMESTAMP ->
                compare(
                        filter,
                        FilterApi.longColumn(name),
                        value -> Micros.of(((LocalDateTime) value).toInstant(ZoneOffset.UTC)));
            case TIMESTAMPTZ -> compare(filter, FilterApi.longColumn(name), value -> Micros.of((Instant) value));
            case VARCHAR, UUID ->
                compare(filter, FilterApi.binaryColumn(name), value -> Binary.fromString(value.toString()));
            case BOOLEAN, FLOAT, DOUBLE, JSON, BLOB, TIME -> Optional.empty();
        };
    }

    private static <T extends Comparable<T>, C extends Operators.Column<T> & Operators.SupportsLtGt>
            Optional<FilterPredicate> compare(Filter filter, C column, Function<Object, T> stored) {
        List<T> values =
                filter.values().stream().sorted(Values::compare).map(stored).toList();
        return switch (filter.operator()) {
            case IN ->
                values.size() <= MAX_LISTED_VALUES
                        ? values.stream()
                                .<FilterPredicate>map(value -> FilterApi.eq(column, value))
                                .reduce(FilterApi::or)
                        : Optional.of(FilterApi.and(
                                FilterApi.gtEq(column, values.get(0)),
                                FilterApi.ltEq(column, values.get(values.size() - 1))));
            case LESS -> Optional.of(FilterApi.lt(column, values.get(0)));
            case LESS_OR_EQUAL -> Optional.of(FilterApi.ltEq(column, values.get(0)));
            case GREATER -> Optional.of(FilterApi.gt(column, values.get(0)));
            case GREATER_OR_EQUAL -> Optional.of(FilterApi.gtEq(column, values.get(0)));
            case IS_NULL -> Optional.of(FilterApi.eq(column, null));
            case NOT_EQUAL, IS_NOT_NULL -> Optional.empty();
        };
    }
}
