package dev.forebay.master.consumers;

import dev.forebay.master.transactions.Ending;
import dev.forebay.model.consumers.GroupCaller;
import dev.forebay.model.consumers.ShardOffset;
import dev.forebay.model.consumers.TableShard;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.service.TransactionId;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.table.TableId;
import dev.forebay.model.table.TableName;
import java.util.Optional;

/**
 * Who may commit which offsets of a group.
 *
 * @param lastDrop the number of the last decision that ended a table
 */
record CommitRules(Surroundings around, KeptGroup group, long lastDrop) {
    void check(ConsumerChange.CommitOffsets commit) {
        GroupCaller caller = commit.caller();
        if (caller.claimsMembership()) {
            group.roster().check(caller);
        } else if (group.hasMembers() && commit.transaction().isEmpty()) {
            throw new ForebayException(
                    ErrorCode.GROUP_IN_USE,
                    "Group '%s' has members, and only they can change its offsets; stop them first"
                            .formatted(caller.group()));
        }
        commit.transaction().ifPresent(this::checkOpen);
        for (ShardOffset offset : commit.offsets()) {
            checkShard(offset.place());
            if (caller.claimsMembership()) {
                checkIsNoSuccessor(offset.table());
            }
        }
    }

    /** The offsets in a table are up to the cluster that takes its writes. */
    static void checkOwned(Surroundings around, TableId table) {
        if (around.isFollowed(table) || around.isFenced(table)) {
            throw new ForebayException(
                    ErrorCode.FORBIDDEN,
                    "Consumer offsets in table %s cannot be changed here: %s"
                            .formatted(
                                    around.liveTable(table)
                                            .map(TableDefinition::name)
                                            .orElse(TableName.of("?")),
                                    around.isFollowed(table)
                                            ? "this standby takes them from its primary"
                                            : "a standby has taken it over"));
        }
    }

    private void checkShard(TableShard shard) {
        TableDefinition table = around.liveTable(shard.table())
                .orElseThrow(() -> new ForebayException(
                        ErrorCode.NOT_FOUND,
                        "Table number %s, in which offsets were to be committed, was dropped or never existed"
                                .formatted(shard.table())));
        if (shard.shard() < 0 || shard.shard() >= table.shards()) {
            throw new ForebayException(
                    ErrorCode.NOT_FOUND, "Table %s has no shard %d".formatted(table.name(), shard.shard()));
        }
        checkOwned(around, shard.table());
    }

    /** A client that commits by name would give a new table the offsets of one that was dropped under its feet. */
    private void checkIsNoSuccessor(TableId table) {
        if (table.value() >= group.nextTable() && lastDrop > group.assignedAt()) {
            throw new ForebayException(
                    ErrorCode.STALE_GENERATION,
                    "Table %s was created after group '%s' shared out its shards; join the group again"
                            .formatted(
                                    around.liveTable(table).orElseThrow().name(),
                                    group.roster().group()));
        }
    }

    private void checkOpen(TransactionId id) {
        if (around.transactions()
                .undecided(id)
                .filter(found -> !found.prepared())
                .isPresent()) {
            return;
        }
        Optional<Ending> ending = around.transactions().endingOf(id);
        ErrorCode code = ending.map(ended -> switch (ended) {
                    case COMMITTED -> ErrorCode.ALREADY_COMMITTED;
                    case ABORTED, TIMED_OUT -> ErrorCode.ABORTED;
                    case FENCED -> ErrorCode.FENCED;
                })
                .orElse(
                        around.transactions().undecided(id).isPresent()
                                ? ErrorCode.INVALID_ARGUMENT
                                : ErrorCode.NOT_FOUND);
        throw new ForebayException(code, "Transaction " + id + " is not open, so it takes no offsets");
    }
}
