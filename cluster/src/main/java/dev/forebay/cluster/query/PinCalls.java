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
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.UUID;

/** What a node says to the owner of tables that its query reads. */
final class PinCalls {
    /** An {@link InGroup}, then a {@link Wanted}, answered by {@link Pinned}. The pins last as long as the conversation. */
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

    /** What a query wants of one group. */
    sealed interface Wanted {
        List<TableDefinition> tables();
    }

    record Present(List<TableDefinition> tables) implements Wanted {}

    /** Answered by {@link Held}, and followed by {@link AtDecision}. */
    record Hold(List<TableDefinition> tables) implements Wanted {}

    record AtDecision(List<TableDefinition> tables, long number) implements Wanted {}

    record AtTime(List<TableDefinition> tables, Instant time) implements Wanted {}

    record AtPosition(List<TableDefinition> tables, Position position) implements Wanted {}

    record Held(long decided) {}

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
