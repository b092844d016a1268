package dev.forebay.cluster.query;

import dev.forebay.cluster.peer.Conversation;
import dev.forebay.cluster.peer.PeerCall;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.filter.Filter;
import dev.forebay.model.service.Savepoint;
import dev.forebay.model.table.Position;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.sql.query.TablePart;
import dev.forebay.sql.query.TableSource;
import dev.forebay.tableserver.PinnedTable;
import dev.forebay.tableserver.ShardAccess;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.UUID;

/** What a node says to the owner of tables that its query reads. */
final class PinCalls {
    /** A {@link Wanted}, answered by {@link Pinned}. The pins last as long as the conversation. */
    static final String PIN = "query.pin";

    /** A {@link Scan}, answered by rows. */
    static final String SCAN = "query.scan";

    static final PeerCall<Filtered, TableSource.Pruning> PRUNING =
            new PeerCall<>("query.pruning", Filtered.class, TableSource.Pruning.class);
    static final PeerCall<OfTable, Savepoints> SAVEPOINTS =
            new PeerCall<>("query.savepoints", OfTable.class, Savepoints.class);

    /** Pings end a wait for a lost node long before this. Pinning can wait for the warehouse. */
    static final Duration MAX_WAIT = Duration.ofMinutes(2);

    private PinCalls() {}

    /** Which tables to pin, and when. */
    sealed interface Wanted {
        List<TableDefinition> tables();

        List<PinnedTable> pinIn(ShardAccess shards);
    }

    record Present(List<TableDefinition> tables) implements Wanted {
        @Override
        public List<PinnedTable> pinIn(ShardAccess shards) {
            return shards.pin(tables);
        }
    }

    record AtTime(List<TableDefinition> tables, Instant time) implements Wanted {
        @Override
        public List<PinnedTable> pinIn(ShardAccess shards) {
            return List.of(shards.pinAt(tables.get(0), time));
        }
    }

    record AtPosition(List<TableDefinition> tables, Position position) implements Wanted {
        @Override
        public List<PinnedTable> pinIn(ShardAccess shards) {
            return List.of(shards.pinAt(tables.get(0), position));
        }
    }

    record InGroup(int group) {}

    record Ready() {}

    /** In the order of the tables. */
    record Pinned(List<Lent> pins) {}

    record Lent(UUID id, Position position) {}

    record Scan(UUID pin, TablePart part) {}

    record Filtered(UUID pin, List<Filter> filters) {}

    record OfTable(int group, TableDefinition table) {}

    record Savepoints(List<Savepoint> all) {}

    static <T> T await(Conversation conversation, Class<T> type) {
        return Reads.repeatably(() -> conversation.receive(type, MAX_WAIT))
                .orElseThrow(() -> new ForebayException(
                        ErrorCode.UNAVAILABLE, "Another node took too long over its part of a query"));
    }

    static <T> T ask(Conversation conversation, Object question, Class<T> answer) {
        return Reads.repeatably(() -> {
            conversation.send(question);
            return await(conversation, answer);
        });
    }
}
