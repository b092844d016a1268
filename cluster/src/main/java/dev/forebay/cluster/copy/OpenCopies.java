package dev.forebay.cluster.copy;

import dev.forebay.cluster.owner.Owner;
import dev.forebay.lake.CopiedFile;
import dev.forebay.lake.LakeCopies;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.TableId;
import dev.forebay.tableserver.server.TableCopies;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;

/** The copies that are being read from this node's groups. One whose reader has gone silent is closed. */
final class OpenCopies implements AutoCloseable {
    static final int PIECE_BYTES = 4 << 20;

    private static final Duration LEASE_TERM = Duration.ofMinutes(2);
    private static final int MOST = 64;

    private final Map<UUID, Open> open = new ConcurrentHashMap<>();

    private static final class Open {
        final TableCopies.Session session;
        final Map<TableId, Listed> tables = new ConcurrentHashMap<>();
        volatile long renewedNanos = System.nanoTime();
        volatile boolean sealing;

        Open(TableCopies.Session session) {
            this.session = session;
        }
    }

    private record Listed(LakeCopies.Held lake, Set<CopiedFile> files) {}

    boolean hold(Owner owner, Messages.OfGroup wanted) {
        if (open.size() >= MOST) {
            throw new ForebayException(
                    ErrorCode.OVERLOADED,
                    "This node has %d copies open, which is the limit; try again".formatted(MOST));
        }
        Open earlier =
                open.put(wanted.lease().id(), new Open(owner.tables().copies().hold(wanted.tables())));
        if (earlier != null) {
            earlier.session.close();
        }
        return true;
    }

    boolean pauseCommits(Messages.Lease lease) {
        renewed(lease).session.pauseCommits();
        return true;
    }

    Messages.Part cut(Messages.Cut cut) {
        Open copy = renewed(cut.lease());
        List<TableCopy> tables = new ArrayList<>();
        copy.sealing = true;
        try {
            for (TableCopies.Copy table : copy.session.cut(cut.decided())) {
                copy.tables.put(table.definition().id(), new Listed(table.lake(), Set.copyOf(table.files())));
                tables.add(TableCopy.of(
                        table.definition(), table.flushed(), table.handover().encode(), table.files()));
            }
        } finally {
            copy.renewedNanos = System.nanoTime();
            copy.sealing = false;
        }
        return new Messages.Part(cut.lease(), tables);
    }

    /** Only of a file that the copy lists. */
    byte[] read(Messages.Piece piece) {
        Listed table = renewed(piece.lease()).tables.get(piece.table());
        if (table == null
                || !table.files().contains(piece.file())
                || piece.position() < 0
                || piece.position() > piece.file().bytes()) {
            throw new ForebayException(
                    ErrorCode.INVALID_ARGUMENT,
                    "The copy has no file '%s' with a byte %d"
                            .formatted(piece.file().path(), piece.position()));
        }
        return table.lake().read(piece.file(), piece.position(), PIECE_BYTES);
    }

    boolean renew(Messages.Lease lease) {
        renewed(lease);
        return true;
    }

    boolean close(Messages.Lease lease) {
        close(lease.id());
        return true;
    }

    void expire() {
        open.forEach((id, copy) -> {
            if (!copy.sealing && System.nanoTime() - copy.renewedNanos > LEASE_TERM.toNanos()) {
                close(id);
            }
        });
    }

    @Override
    public void close() {
        open.keySet().forEach(this::close);
    }

    private void close(UUID id) {
        Open copy = open.remove(id);
        if (copy != null) {
            copy.session.close();
        }
    }

    private Open renewed(Messages.Lease lease) {
        Open copy = open.get(lease.id());
        if (copy == null) {
            throw new ForebayException(
                    ErrorCode.CONFLICT,
                    "The copy is no longer open: it was left idle, or its tables' owner has changed");
        }
        copy.renewedNanos = System.nanoTime();
        return copy;
    }
}
