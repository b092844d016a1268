package dev.forebay.cluster.query;

import dev.forebay.cluster.peer.Conversation;
import dev.forebay.cluster.peer.Peers;
import dev.forebay.model.batch.BatchStream;
import dev.forebay.model.filter.Filter;
import dev.forebay.model.service.NodeAddress;
import dev.forebay.model.table.Position;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.sql.query.TablePart;
import dev.forebay.sql.query.TableSource;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.arrow.memory.BufferAllocator;

/** Has another node pin tables of its group, and reads them there. */
final class RemotePins implements GroupPins {
    private final Peers peers;
    private final NodeAddress node;
    private final BufferAllocator allocator;
    private final Conversation conversation;
    private boolean handedOver;

    /** Gives {@code NOT_OWNER} unless the node serves the group. */
    RemotePins(Peers peers, NodeAddress node, int group, BufferAllocator allocator) {
        this.peers = peers;
        this.node = node;
        this.allocator = allocator;
        conversation = peers.converse(node, PinCalls.PIN);
        try {
            PinCalls.ask(conversation, new PinCalls.InGroup(group), PinCalls.Ready.class);
        } catch (RuntimeException | Error failure) {
            conversation.close();
            throw failure;
        }
    }

    @Override
    public long hold(List<TableDefinition> tables) {
        return PinCalls.ask(conversation, new PinCalls.Hold(tables), PinCalls.Held.class)
                .decided();
    }

    @Override
    public List<TableSource> pin(PinCalls.Wanted wanted) {
        List<PinCalls.Lent> pins =
                PinCalls.ask(conversation, wanted, PinCalls.Pinned.class).pins();
        handedOver = true;
        return IntStream.range(0, pins.size())
                .<TableSource>mapToObj(i -> new Borrowed(wanted.tables().get(i), pins.get(i)))
                .toList();
    }

    @Override
    public void close() {
        if (!handedOver) {
            conversation.close();
        }
    }

    private final class Borrowed implements TableSource.Remote {
        private final TableDefinition table;
        private final PinCalls.Lent pin;

        Borrowed(TableDefinition table, PinCalls.Lent pin) {
            this.table = table;
            this.pin = pin;
        }

        @Override
        public TableDefinition definition() {
            return table;
        }

        @Override
        public Position position() {
            return pin.position();
        }

        @Override
        public TableSource.Pruning pruning(List<Filter> filters) {
            return Reads.repeatably(() ->
                    peers.call(node, PinCalls.PRUNING, new PinCalls.Filtered(pin.id(), filters), PinCalls.MAX_WAIT));
        }

        @Override
        public BatchStream open(TablePart part, Runnable check) {
            return SentRows.ask(
                    peers.converse(node, PinCalls.SCAN),
                    new PinCalls.Scan(pin.id(), part),
                    check,
                    Reads::repeatable,
                    allocator);
        }

        @Override
        public void close() {
            conversation.close();
        }
    }
}
