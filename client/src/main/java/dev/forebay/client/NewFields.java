package dev.forebay.client;

import com.fasterxml.jackson.databind.JsonNode;
import dev.forebay.client.wire.FlightMethods;
import dev.forebay.client.wire.SpecJson;
import dev.forebay.model.batch.ArrowSchemas;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.ColumnType;
import dev.forebay.model.table.DefinitionJson;
import dev.forebay.model.table.Names;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.table.TableSpec.ColumnSpec;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;

/** Finds the columns that a writer's rows name and its table lacks, and has the server add them. */
final class NewFields {
    /** Room for the fractions of later values, since a column's type stays. */
    private static final int LEAST_SCALE = 9;

    private static final Map<Class<?>, ColumnType> TYPES = Map.ofEntries(
            Map.entry(Boolean.class, ColumnType.Scalar.BOOLEAN),
            Map.entry(Byte.class, ColumnType.Scalar.BIGINT),
            Map.entry(Short.class, ColumnType.Scalar.BIGINT),
            Map.entry(Integer.class, ColumnType.Scalar.BIGINT),
            Map.entry(Long.class, ColumnType.Scalar.BIGINT),
            Map.entry(Float.class, ColumnType.Scalar.DOUBLE),
            Map.entry(Double.class, ColumnType.Scalar.DOUBLE),
            Map.entry(String.class, ColumnType.Scalar.VARCHAR),
            Map.entry(byte[].class, ColumnType.Scalar.BLOB),
            Map.entry(UUID.class, ColumnType.Scalar.UUID),
            Map.entry(LocalDate.class, ColumnType.Scalar.DATE),
            Map.entry(LocalTime.class, ColumnType.Scalar.TIME),
            Map.entry(LocalDateTime.class, ColumnType.Scalar.TIMESTAMP),
            Map.entry(Instant.class, ColumnType.Scalar.TIMESTAMPTZ));

    private final TableDefinition table;
    private final boolean areTaken;
    private final Set<String> known = new HashSet<>();

    /** @param stream a write that names one could not hold a new column */
    NewFields(TableDefinition table, @Nullable String stream) {
        this.table = table;
        areTaken = stream == null && table.options().addsUnknownFields();
        if (areTaken) {
            table.changeColumns().forEach(column -> known.add(Names.fold(column.name())));
        }
    }

    static TableDefinition add(Connection connection, TableDefinition table, List<ColumnSpec> columns) {
        JsonNode body = SpecJson.writeFields(table, columns);
        return DefinitionJson.read(new Backoff(connection.retryLimit())
                .repeat(() -> connection.act(FlightMethods.ADD_FIELDS_ACTION, body), ForebayException::isRetriable)
                .get(0));
    }

    boolean isNew(String name) {
        return areTaken && !known.contains(Names.fold(name));
    }

    List<ColumnSpec> in(Map<String, ? extends @Nullable Object> row) {
        List<ColumnSpec> columns = new ArrayList<>();
        row.forEach((name, value) -> {
            if (value != null && isNew(name)) {
                columns.add(new ColumnSpec(
                        name,
                        typeOf(value)
                                .orElseThrow(() ->
                                        noType(name, "a " + value.getClass().getSimpleName())),
                        true));
            }
        });
        return columns;
    }

    List<ColumnSpec> in(VectorSchemaRoot batch) {
        List<ColumnSpec> columns = new ArrayList<>();
        for (Field field : batch.getSchema().getFields()) {
            String name = Objects.requireNonNullElse(field.getName(), "");
            if (isNew(name) && !(table.isResolved() && name.equals(ArrowSchemas.markName(table)))) {
                columns.add(new ColumnSpec(
                        name,
                        ArrowSchemas.typeOf(field).orElseThrow(() -> noType(name, "the Arrow type " + field.getType())),
                        true));
            }
        }
        return columns;
    }

    private static Optional<ColumnType> typeOf(Object value) {
        if (value instanceof BigDecimal number) {
            int most = ColumnType.Decimal.MAX_PRECISION;
            return Optional.of(new ColumnType.Decimal(most, Math.min(most, Math.max(LEAST_SCALE, number.scale()))));
        }
        if (value instanceof List<?> list) {
            return list.stream()
                    .filter(Objects::nonNull)
                    .findFirst()
                    .flatMap(NewFields::typeOf)
                    .map(ColumnType.ListOf::new);
        }
        return Optional.ofNullable(TYPES.get(value.getClass()));
    }

    private ForebayException noType(String name, String what) {
        return new ForebayException(
                ErrorCode.UNSUPPORTED,
                "Table %s: no column type follows from %s in the new field '%s'; add the column with ALTER TABLE"
                        .formatted(table.name(), what, name));
    }
}
