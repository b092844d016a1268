package dev.forebay.gateway.flight;

import dev.forebay.client.wire.Request;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.service.Catalog;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.table.TableName;
import java.util.List;

/** Finds the table that a request or a Flight path names. */
final class Targets {
    private Targets() {}

    static TableDefinition resolve(Catalog catalog, Request.Target target) {
        TableDefinition table = catalog.table(target.name());
        if (target.id() != null && !target.id().equals(table.id())) {
            throw new ForebayException(
                    ErrorCode.NOT_FOUND, "Table %s was dropped, and another now has its name".formatted(target.name()));
        }
        Integer version = target.schemaVersion();
        if (version != null && version > table.schemaVersion()) {
            throw new ForebayException(
                    ErrorCode.INVALID_ARGUMENT,
                    "Table %s has no schema version %d: its latest is %d"
                            .formatted(table.name(), version, table.schemaVersion()));
        }
        return version == null ? table : table.atVersion(version);
    }

    /** A path is a name as the other interfaces spell it, or a database and a table, unquoted. */
    static Request.Target ofPath(List<String> path) {
        return switch (path.size()) {
            case 1 -> Request.Target.named(TableName.parse(path.get(0)));
            case 2 -> Request.Target.named(new TableName(path.get(0), path.get(1)));
            default ->
                throw new ForebayException(
                        ErrorCode.INVALID_ARGUMENT, "A path is [table] or [database, table], not " + path);
        };
    }
}
