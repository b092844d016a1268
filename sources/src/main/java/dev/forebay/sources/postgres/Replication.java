package dev.forebay.sources.postgres;

import dev.forebay.master.sources.Source;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.Names;
import dev.forebay.sources.database.Jdbc;
import dev.forebay.sources.database.TableShape;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** A source's replication slot and publication. Those that its options name are the user's, and are neither changed nor removed. */
final class Replication {
    static final String SLOT = "slot";
    static final String PUBLICATION = "publication";

    private static final int RELEASE_TRIES = 50;

    private final Jdbc jdbc;
    private final String slot;
    private final String publication;
    private final boolean ownsSlot;
    private final boolean ownsPublication;

    Replication(Jdbc jdbc, Source source) {
        this.jdbc = jdbc;
        slot = source.options().getOrDefault(SLOT, ownNameOf(source));
        publication = source.options().getOrDefault(PUBLICATION, ownNameOf(source));
        ownsSlot = !source.options().containsKey(SLOT);
        ownsPublication = !source.options().containsKey(PUBLICATION);
    }

    static String ownNameOf(Source source) {
        String name = Names.fold(source.name()).replaceAll("[^a-z0-9]", "_");
        return "forebay_" + name.substring(0, Math.min(name.length(), 40)) + "_" + source.token();
    }

    String slot() {
        return slot;
    }

    String publication() {
        return publication;
    }

    /** Up to where the database may have removed its log. Empty if the slot is gone, or has lost some. */
    OptionalLong released() {
        return jdbc
                .rows(
                        "SELECT confirmed_flush_lsn - '0/0' FROM pg_replication_slots WHERE slot_name = ? AND database = current_database()"
                                + " AND wal_status <> 'lost' AND confirmed_flush_lsn IS NOT NULL",
                        slot)
                .stream()
                .mapToLong(row -> Long.parseLong(row.get(0)))
                .findFirst();
    }

    /** Makes it if it must, which waits for the open transactions. Ends the connection of a holder that is past. */
    long takeSlot() {
        if (released().isEmpty()) {
            if (!ownsSlot) {
                throw new ForebayException(
                        ErrorCode.NOT_FOUND,
                        "The replication slot '%s' is gone, or has lost its log. Make it again with pg_create_logical_replication_slot"
                                .formatted(slot));
            }
            dropSlot();
            jdbc.rows("SELECT pg_create_logical_replication_slot(?, 'pgoutput')", slot);
        }
        endReader();
        return released().orElseThrow();
    }

    void skipLog() {
        if (ownsSlot) {
            dropSlot();
        } else if (released().isPresent()) {
            endReader();
            jdbc.rows("SELECT pg_replication_slot_advance(?, pg_current_wal_flush_lsn())", slot);
        }
    }

    /** The publication must be older than the slot. */
    List<TableShape> publish(List<TableShape> tables) {
        if (jdbc.rows("SELECT FROM pg_publication WHERE pubname = ?", publication)
                        .isEmpty()
                && ownsPublication) {
            jdbc.execute(
                    "CREATE PUBLICATION " + Names.quote(publication) + " WITH (publish_via_partition_root = true)");
        }
        Map<String, List<String>> published = published();
        Map<String, String> refusals = ownsPublication ? adjust(tables, published) : Map.of();
        Map<String, List<String>> now = refusals.isEmpty() ? published : published();
        return tables.stream()
                .map(table -> table.with(
                        now.containsKey(table.name())
                                ? table.logging()
                                        .alsoKnownBy(now.get(table.name()).get(2))
                                : table.logging()
                                        .blockedBy(
                                                "It is not in the publication%s. As its owner, run there: ALTER PUBLICATION %s ADD TABLE %s"
                                                        .formatted(
                                                                refusals.getOrDefault(table.name(), ""),
                                                                Names.quote(publication),
                                                                table.from()))))
                .toList();
    }

    void release() {
        if (ownsSlot) {
            dropSlot();
        }
        if (ownsPublication) {
            jdbc.execute("DROP PUBLICATION IF EXISTS " + Names.quote(publication));
        }
    }

    /** For each table that it has tried to add or drop, why that failed, or the empty text. */
    private Map<String, String> adjust(List<TableShape> tables, Map<String, List<String>> published) {
        Map<String, String> statements = new TreeMap<>();
        published.forEach((name, row) ->
                statements.put(name, "DROP TABLE ONLY " + Names.quote(row.get(0)) + "." + Names.quote(row.get(1))));
        tables.stream()
                .filter(table -> table.logging().obstacle().isEmpty() && statements.remove(table.name()) == null)
                .forEach(table -> statements.put(table.name(), "ADD TABLE " + table.from()));
        statements.replaceAll((name, statement) -> {
            try {
                jdbc.execute("ALTER PUBLICATION " + Names.quote(publication) + " " + statement);
                return "";
            } catch (ForebayException failure) {
                return " (" + failure.getMessage() + ")";
            }
        });
        return statements;
    }

    /** A table that was taken out and put back has another id in it, and the log has missed the changes between. */
    private Map<String, List<String>> published() {
        return jdbc.rows("""
                        SELECT t.schemaname, t.tablename, r.oid FROM pg_publication_tables t JOIN pg_publication p USING (pubname)
                        LEFT JOIN pg_publication_rel r ON r.prpubid = p.oid AND r.prrelid = to_regclass(format('%I.%I', t.schemaname, t.tablename))
                        WHERE pubname = ?""", publication).stream()
                .collect(Collectors.toMap(
                        row -> TableShape.nameOf(row.get(0), row.get(1)), row -> row, (one, same) -> one));
    }

    private void dropSlot() {
        endReader();
        jdbc.rows("SELECT pg_drop_replication_slot(slot_name) FROM pg_replication_slots WHERE slot_name = ?", slot);
    }

    private void endReader() {
        String active = " FROM pg_replication_slots WHERE slot_name = ? AND active";
        for (int tries = 0;
                tries < RELEASE_TRIES
                        && !jdbc.rows("SELECT pg_terminate_backend(active_pid, 1000)" + active, slot)
                                .isEmpty(); ) {
            tries++;
        }
    }
}
