package dev.forebay.model.plan;

import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.table.TableName;
import java.io.Serializable;
import java.time.Duration;

/** Names a plan's pin at the table's owner. Any process may renew or release it. */
public record Lease(String database, String table, long tableId, String id, Duration duration) implements Serializable {
    static Lease of(ReadRequest request, String id) {
        TableDefinition table = request.table();
        return new Lease(
                table.name().database(), table.name().table(), table.id().value(), id, request.lease());
    }

    public TableName tableName() {
        return new TableName(database, table);
    }
}
