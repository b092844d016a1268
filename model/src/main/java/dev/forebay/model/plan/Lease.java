package dev.forebay.model.plan;

import dev.forebay.model.table.TableName;
import java.io.Serializable;
import java.time.Duration;

/** Names a plan's pin at the table's owner. Any process may renew or release it. */
public record Lease(String database, String table, long tableId, String id, Duration duration) implements Serializable {
    public TableName tableName() {
        return new TableName(database, table);
    }
}
