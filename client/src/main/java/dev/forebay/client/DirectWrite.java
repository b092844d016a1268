package dev.forebay.client;

import dev.forebay.client.wire.DirectWriteActions;
import dev.forebay.client.wire.Json;
import dev.forebay.model.direct.Opening;
import dev.forebay.model.table.DefinitionJson;
import dev.forebay.model.table.Position;
import dev.forebay.model.table.TableDefinition;
import java.io.Serializable;

/** A direct write that has begun, in a form that can be sent to its tasks. */
public final class DirectWrite implements Serializable {
    private static final long serialVersionUID = 1L;

    private final byte[] tableJson;
    private final byte[] openingJson;

    DirectWrite(TableDefinition table, Opening opening) {
        tableJson = Json.write(DefinitionJson.write(table));
        openingJson = Json.write(DirectWriteActions.write(opening));
    }

    /** With the columns that its batches have. */
    public TableDefinition table() {
        return DefinitionJson.read(Json.read(tableJson));
    }

    /** The table's end when the write began. */
    public Position position() {
        return opening().position();
    }

    Opening opening() {
        return DirectWriteActions.openingIn(Json.read(openingJson));
    }
}
