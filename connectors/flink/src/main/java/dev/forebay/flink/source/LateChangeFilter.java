package dev.forebay.flink.source;

import static java.util.Objects.requireNonNull;

import dev.forebay.flink.rows.FlinkValues;
import dev.forebay.model.merge.MergeRule;
import dev.forebay.model.value.Values;
import java.io.IOException;
import java.util.Arrays;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.streaming.api.functions.KeyedProcessFunction;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.util.Collector;
import org.jspecify.annotations.Nullable;

/**
 * The incremental view lists a change that lost to a greater ordering value, but in Flink the last upsert wins. This
 * keeps each key's ordering value, that of a delete too, and lets only winners through.
 */
final class LateChangeFilter extends KeyedProcessFunction<String, RowData, RowData> {
    private static final long serialVersionUID = 1L;

    private final RowData.FieldGetter[] fields;
    private final int producedFields;
    private final RowData.FieldGetter storedOrdering;
    private final ValueStateDescriptor<RowData> descriptor;
    private transient @Nullable ValueState<RowData> orderings;

    LateChangeFilter(SourceSpec spec, DynamicTableSource.Context context) {
        RowType row = spec.rowType();
        fields = new RowData.FieldGetter[row.getFieldCount()];
        Arrays.setAll(fields, field -> RowData.createFieldGetter(row.getTypeAt(field), field));
        producedFields = spec.produced().getFieldCount();
        LogicalType orderingType = row.getTypeAt(fields.length - 1);
        storedOrdering = RowData.createFieldGetter(orderingType, 0);
        descriptor = new ValueStateDescriptor<>(
                "ordering", context.<RowData>createTypeInformation(RowType.of(orderingType)));
    }

    String keyOf(RowData row) {
        return FlinkValues.keyText(
                fields.length - 1 - producedFields, i -> fields[producedFields + i].getFieldOrNull(row));
    }

    @Override
    public void open(OpenContext context) {
        orderings = getRuntimeContext().getState(descriptor);
    }

    @Override
    public void processElement(RowData change, Context context, Collector<RowData> output) throws IOException {
        ValueState<RowData> state = requireNonNull(orderings, "The filter is not open");
        Object ordering = fields[fields.length - 1].getFieldOrNull(change);
        if (ordering == null) {
            // The table has forgotten the key, as after TRUNCATE.
            state.clear();
        } else {
            RowData holder = state.value();
            if (holder != null
                    && !MergeRule.laterWins(Values.compare(ordering, storedOrdering.getFieldOrNull(holder)))) {
                return;
            }
            // Text that came over the network points into a buffer that is used again.
            state.update(GenericRowData.of(
                    ordering instanceof StringData text ? StringData.fromBytes(text.toBytes()) : ordering));
        }
        GenericRowData winner = new GenericRowData(change.getRowKind(), producedFields);
        for (int field = 0; field < producedFields; field++) {
            winner.setField(field, fields[field].getFieldOrNull(change));
        }
        output.collect(winner);
    }
}
