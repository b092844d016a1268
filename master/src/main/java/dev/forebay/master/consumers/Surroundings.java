package dev.forebay.master.consumers;

import dev.forebay.master.transactions.Transactions;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.table.TableId;
import java.util.Optional;

/** The rest of the master's state, on which decisions about consumer groups depend. */
public interface Surroundings {
    long decided();

    Optional<TableDefinition> liveTable(TableId id);

    TableId nextTableId();

    boolean isStandby();

    boolean isFollowed(TableId table);

    boolean isFenced(TableId table);

    Transactions transactions();
}
