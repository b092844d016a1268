package dev.forebay.cluster.route;

import dev.forebay.cluster.peer.Conversation;
import dev.forebay.model.batch.BatchStream;
import dev.forebay.model.filter.Selection;
import dev.forebay.model.service.Cancellation;
import dev.forebay.model.service.NodeAddress;
import dev.forebay.model.service.Start;
import dev.forebay.model.service.Subscription;
import dev.forebay.model.service.TableReads;
import dev.forebay.model.table.Position;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.value.KeyPrefix;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;

/** Rows or changes that an owner on another node sends, as fast as they are taken. */
final class ForwardedRead implements Subscription {
    private static final String SUBJECT = "read";

    private final OwnerLink link;
    private Part last;

    /** What is read. */
    sealed interface Request {}

    record Scan(TableDefinition table, Selection selection) implements Request {}

    record Get(TableDefinition table, List<Object> key) implements Request {}

    record GetAll(TableDefinition table, List<List<Object>> keys) implements Request {}

    record WithPrefix(TableDefinition table, KeyPrefix prefix) implements Request {}

    record WithTombstones(TableDefinition table, List<String> columns) implements Request {}

    record Subscribe(TableDefinition table, Start start, Selection selection, boolean follow) implements Request {}

    /** The first is idle, and comes with a batch of no rows for its schema. */
    record Part(Poll found, Optional<Position> position) {}

    /** Returns once the owner has begun the read. */
    ForwardedRead(Forwarding forwarding, NodeAddress node, int group, Request request) {
        this(forwarding.open(node, group, SUBJECT, request));
    }

    /** Takes over a link on which rows have been asked for, that {@link #sendRows} answers. */
    ForwardedRead(OwnerLink link) {
        this.link = link;
        try {
            last = OwnerLink.harmless(() -> link.await(Part.class));
        } catch (RuntimeException | Error failure) {
            link.close();
            throw failure;
        }
    }

    static void serve(Forwarding forwarding, TableReads local, BufferAllocator allocator) {
        forwarding.accept(SUBJECT, Request.class, (owner, request, caller) -> {
            Cancellation cancellation = new Cancellation();
            caller.onEnd(cancellation::cancel);
            if (request instanceof Scan scan) {
                sendRows(local.scan(scan.table(), scan.selection(), cancellation), caller, allocator);
            } else if (request instanceof Get get) {
                sendRows(local.get(get.table(), get.key()), caller, allocator);
            } else if (request instanceof GetAll get) {
                sendRows(local.getAll(get.table(), get.keys()), caller, allocator);
            } else if (request instanceof WithPrefix get) {
                sendRows(local.withPrefix(get.table(), get.prefix()), caller, allocator);
            } else {
                try (Subscription changes = subscribe(local, request)) {
                    sendSchema(changes.batch(), changes.position(), caller, allocator);
                    sendChanges(changes, caller, cancellation);
                }
            }
        });
    }

    @Override
    public VectorSchemaRoot batch() {
        return link.batch();
    }

    /** Can be idle before the time is up. Gives {@code NOT_OWNER} if the owner is lost. */
    @Override
    public Poll poll(Duration maxWait) {
        if (last.found() == Poll.END) {
            return Poll.END;
        }
        Optional<Part> part = OwnerLink.harmless(() -> link.receive(Part.class, maxWait));
        last = part.orElse(last);
        return part.map(Part::found).orElse(Poll.IDLE);
    }

    @Override
    public Optional<Position> position() {
        return last.position();
    }

    @Override
    public void close() {
        link.close();
    }

    static void sendRows(BatchStream rows, Conversation caller, BufferAllocator allocator) {
        try (rows) {
            sendSchema(rows.batch(), Optional.empty(), caller, allocator);
            while (rows.next()) {
                caller.send(new Part(Poll.BATCH, Optional.empty()), rows.batch());
            }
            caller.send(new Part(Poll.END, Optional.empty()));
        }
    }

    private static Subscription subscribe(TableReads local, Request request) {
        if (request instanceof WithTombstones asked) {
            return local.withTombstones(
                    asked.table(),
                    asked.columns().stream().map(asked.table()::column).toList());
        }
        Subscribe asked = (Subscribe) request;
        return local.subscribe(asked.table(), asked.start(), asked.selection(), asked.follow());
    }

    private static void sendChanges(Subscription changes, Conversation caller, Cancellation cancellation) {
        Part told = new Part(Poll.IDLE, changes.position());
        while (told.found() != Poll.END && !cancellation.isCancelled()) {
            Part part = new Part(changes.poll(Duration.ofMillis(500)), changes.position());
            if (part.found() == Poll.BATCH) {
                caller.send(part, changes.batch());
            } else if (part.found() == Poll.END || !part.position().equals(told.position())) {
                caller.send(part);
            }
            told = part;
        }
    }

    private static void sendSchema(
            VectorSchemaRoot like, Optional<Position> position, Conversation caller, BufferAllocator allocator) {
        try (VectorSchemaRoot empty = VectorSchemaRoot.create(like.getSchema(), allocator)) {
            caller.send(new Part(Poll.IDLE, position), empty);
        }
    }
}
