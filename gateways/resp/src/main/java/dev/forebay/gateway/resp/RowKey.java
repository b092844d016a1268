package dev.forebay.gateway.resp;

import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.value.Values;
import java.util.List;

/** The row that a Redis key names. */
record RowKey(TableDefinition table, List<Object> values) {
    /** Equal for two spellings of one key. */
    List<String> identity() {
        return values.stream().map(Values::toText).toList();
    }
}
