package dev.forebay.client.wire;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.DefinitionJson;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.table.TableId;
import dev.forebay.model.table.TableSpec;

/** A {@link TableSpec} on the wire: the definition that it makes, whose ids the server ignores. */
public final class SpecJson {
    private SpecJson() {}

    public static ObjectNode write(TableSpec spec) {
        return DefinitionJson.write(spec.define(new TableId(0)));
    }

    public static TableSpec read(JsonNode json) {
        TableDefinition table;
        try {
            table = DefinitionJson.read(json);
        } catch (IllegalArgumentException | NullPointerException malformed) {
            throw new ForebayException(
                    ErrorCode.INVALID_ARGUMENT, "Not a table definition: " + malformed.getMessage(), malformed);
        }
        return new TableSpec(
                table.name(),
                table.columns().stream()
                        .map(column -> new TableSpec.ColumnSpec(column.name(), column.type(), column.nullable()))
                        .toList(),
                table.primaryKey().stream().map(Column::name).toList(),
                table.partitionColumns().stream().map(Column::name).toList(),
                table.options().given());
    }
}
