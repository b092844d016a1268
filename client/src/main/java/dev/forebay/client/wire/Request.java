package dev.forebay.client.wire;

import dev.forebay.model.filter.Selection;
import dev.forebay.model.plan.Fetch;
import dev.forebay.model.service.Start;
import dev.forebay.model.service.TransactionId;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.table.TableId;
import dev.forebay.model.table.TableName;
import dev.forebay.model.value.KeyPrefix;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** What a ticket or the command of a put asks for. {@link RequestJson} spells it. */
public sealed interface Request {
    /**
     * A table by name. With an id, a table that has since been dropped and created again is not it. With a schema version,
     * the request's names mean the columns that had them in that version.
     */
    record Target(
            TableName name, @Nullable TableId id, @Nullable Integer schemaVersion) {
        public static Target of(TableDefinition table) {
            return new Target(table.name(), table.id(), table.schemaVersion());
        }

        /** Whichever table has the name now, with its latest columns. */
        public static Target named(TableName name) {
            return new Target(name, null, null);
        }
    }

    record Sql(String statement) implements Request {}

    record Scan(Target table, Selection selection) implements Request {}

    record Subscribe(Target table, Start start, Selection selection, boolean follow) implements Request {}

    /** A read by key. */
    sealed interface LookUp extends Request {
        Target table();
    }

    record Get(Target table, List<Object> key) implements LookUp {}

    record GetAll(Target table, List<List<Object>> keys) implements LookUp {}

    record WithPrefix(Target table, KeyPrefix prefix) implements LookUp {}

    /** What the reader of a split needs of the table's owner. */
    record Part(Target table, Fetch fetch) implements Request {}

    /** Batches that are each stored as they come, numbered from {@code sequence}. At least once, the numbers serve only the answers. */
    record Write(Target table, UUID writer, long sequence, boolean atLeastOnce) implements Request {}

    /** Batches of a transaction, numbered from {@code sequence}. */
    record Stage(Target table, TransactionId transaction, int sequence) implements Request {}

    /** Batches that are stored together on a commit message. If they name a stream, they may hold only its columns. */
    record Load(
            Target table,
            @Nullable String idempotencyKey,
            @Nullable String stream) implements Request {}
}
