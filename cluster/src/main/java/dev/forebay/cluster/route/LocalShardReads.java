package dev.forebay.cluster.route;

import dev.forebay.master.state.TableState;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.service.ServedTable;
import dev.forebay.model.service.ShardReads;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.table.TableId;
import dev.forebay.model.table.TableName;
import java.util.List;
import java.util.Optional;

/** Answers from this node's copy of the master's state, and from the groups that it serves. */
public record LocalShardReads(DecidedRoutes routes) implements ShardReads {
    @Override
    public Optional<TableDefinition> known(TableName name) {
        return routes.state().find(name);
    }

    @Override
    public Optional<TableDefinition> known(TableId id) {
        return routes.state().table(id).filter(TableState::isLive).map(TableState::definition);
    }

    @Override
    public List<TableDefinition> knownTables() {
        return routes.state().liveTables();
    }

    @Override
    public ServedTable served(TableDefinition table) {
        return routes.localOwnerOf(table.id())
                .orElseThrow(() ->
                        new ForebayException(ErrorCode.NOT_OWNER, "Table " + table.name() + " is not served here"))
                .tables()
                .served(table);
    }
}
