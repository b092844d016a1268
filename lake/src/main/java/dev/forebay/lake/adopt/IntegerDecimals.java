package dev.forebay.lake.adopt;

import static java.util.Objects.requireNonNull;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.avro.Conversions;
import org.apache.avro.LogicalTypes;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.IndexedRecord;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.schema.LogicalTypeAnnotation.DecimalLogicalTypeAnnotation;
import org.apache.parquet.schema.MessageType;
import org.jspecify.annotations.Nullable;

/**
 * Spark and DuckDB store a small decimal as an integer in Parquet. Hudi's Avro reader loses its scale, and would turn
 * 1.50 into 150.00. This gives such values back their type.
 */
final class IntegerDecimals {
    private static final Conversions.DecimalConversion DECIMALS = new Conversions.DecimalConversion();
    private static final int FIXED_BYTES = Long.BYTES;

    private final Iterator<ColumnDescriptor> leaves;
    private final Schema mended;
    private int found;

    /** @param read the schema in which Hudi gives the records of a file */
    IntegerDecimals(MessageType stored, Schema read) {
        leaves = stored.getColumns().iterator();
        mended = mend(read);
    }

    boolean arePresent() {
        return found > 0;
    }

    IndexedRecord restore(IndexedRecord record) {
        return (IndexedRecord) requireNonNull(restore(record, mended));
    }

    /** Both schemas list their leaves in the same order, though they spell lists in other ways. */
    private Schema mend(Schema type) {
        return switch (type.getType()) {
            case NULL -> type;
            case UNION ->
                Schema.createUnion(type.getTypes().stream().map(this::mend).toList());
            case ARRAY -> Schema.createArray(mend(type.getElementType()));
            case MAP -> {
                leaves.next();
                yield Schema.createMap(mend(type.getValueType()));
            }
            case RECORD ->
                OwnerColumns.withFields(
                        type,
                        type.getFields().stream()
                                .map(field -> new Schema.Field(field, mend(field.schema())))
                                .toList());
            default -> mendLeaf(type, leaves.next());
        };
    }

    private Schema mendLeaf(Schema type, ColumnDescriptor leaf) {
        boolean isInteger = type.getType() == Schema.Type.INT || type.getType() == Schema.Type.LONG;
        if (isInteger
                && leaf.getPrimitiveType().getLogicalTypeAnnotation() instanceof DecimalLogicalTypeAnnotation decimal) {
            return LogicalTypes.decimal(decimal.getPrecision(), decimal.getScale())
                    .addToSchema(Schema.createFixed("decimal" + found++, null, null, FIXED_BYTES));
        }
        return type;
    }

    private static @Nullable Object restore(@Nullable Object value, Schema type) {
        if (value == null) {
            return null;
        }
        if (type.isUnion()) {
            return restore(value, type.getTypes().get(type.getTypes().get(0).isNullable() ? 1 : 0));
        }
        if (value instanceof Number unscaled && type.getLogicalType() instanceof LogicalTypes.Decimal decimal) {
            return DECIMALS.toFixed(BigDecimal.valueOf(unscaled.longValue(), decimal.getScale()), type, decimal);
        }
        if (value instanceof IndexedRecord record) {
            IndexedRecord copy = new GenericData.Record(type);
            type.getFields().forEach(field -> copy.put(field.pos(), restore(record.get(field.pos()), field.schema())));
            return copy;
        }
        if (value instanceof Collection<?> list) {
            List<@Nullable Object> copy = new ArrayList<>();
            list.forEach(element -> copy.add(restore(element, type.getElementType())));
            return copy;
        }
        if (value instanceof Map<?, ?> map) {
            Map<Object, @Nullable Object> copy = new LinkedHashMap<>();
            map.forEach((key, entry) -> copy.put(key, restore(entry, type.getValueType())));
            return copy;
        }
        return value;
    }
}
