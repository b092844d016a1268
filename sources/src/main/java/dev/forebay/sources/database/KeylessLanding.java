package dev.forebay.sources.database;

import static java.util.Objects.requireNonNull;

import dev.forebay.model.service.TableReads;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.sources.run.Delivery;
import dev.forebay.sources.run.RowValues;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Lands the rows of a table with no key. The mirror's hidden key is a digest of the row and a random number, so equal rows stay
 * apart, and a delete takes any one of them.
 */
final class KeylessLanding implements Landing {
    private static final int ENTRY_BYTES = 160;
    private static final int KEY_BYTES = 24;

    private final Supplier<TablePlan> plan;
    private final Delivery delivery;
    private final TableReads reads;
    private final Memory memory;

    /** By their digests: the keys of this delivery's rows, and how many committed rows are to go. */
    private final Map<UUID, Deque<byte[]>> landed = new HashMap<>();

    private final Map<UUID, Integer> owed = new HashMap<>();
    private boolean remembersAll = true;
    private boolean cleared;

    KeylessLanding(Supplier<TablePlan> plan, Delivery delivery, TableReads reads, Memory memory) {
        this.plan = plan;
        this.delivery = delivery;
        this.reads = reads;
        this.memory = memory;
    }

    static UUID digestIn(byte[] key) {
        ByteBuffer bytes = ByteBuffer.wrap(key);
        return new UUID(bytes.getLong(), bytes.getLong());
    }

    @Override
    public void put(@Nullable Object[] source) {
        @Nullable Object[] row = plan.get().toMirror(source);
        UUID digest = RowValues.digestOf(row, plan.get().mirror().columns());
        byte[] key = ByteBuffer.allocate(KEY_BYTES)
                .putLong(digest.getMostSignificantBits())
                .putLong(digest.getLeastSignificantBits())
                .putLong(ThreadLocalRandom.current().nextLong())
                .array();
        add(row, key, false);
        remembersAll &= memory.take(ENTRY_BYTES);
        if (remembersAll) {
            landed.computeIfAbsent(digest, absent -> new ArrayDeque<>(1)).add(key);
        }
    }

    @Override
    public void remove(@Nullable Object[] source) {
        UUID digest = RowValues.digestOf(
                plan.get().toMirror(source), plan.get().mirror().columns());
        byte[] own = landed.getOrDefault(digest, new ArrayDeque<>(0)).poll();
        if (own != null) {
            delete(own);
        } else if (memory.take(ENTRY_BYTES)) {
            owed.merge(digest, 1, Integer::sum);
        } else {
            throw new NeedsCopy();
        }
    }

    @Override
    public void clear() {
        if (!remembersAll) {
            throw new NeedsCopy();
        }
        landed.values().forEach(keys -> keys.forEach(this::delete));
        landed.clear();
        owed.clear();
        if (!cleared) {
            KeyedLanding.removeCommitted(
                    plan.get().mirror(), reads, delivery.to(plan.get().mirror()), any -> true);
        }
        cleared = true;
    }

    /** The log has each such table's old rows whole. */
    @Override
    public Optional<@Nullable Object[]> find(@Nullable Object[] key) {
        return Optional.empty();
    }

    /** One scan of the keys serves all of a delivery's deletes. */
    @Override
    public void finish() {
        if (!owed.isEmpty() && !cleared) {
            KeyedLanding.removeCommitted(
                    plan.get().mirror(), reads, delivery.to(plan.get().mirror()), key -> {
                        UUID digest = digestIn((byte[]) requireNonNull(key[0]));
                        boolean goes = owed.containsKey(digest);
                        owed.computeIfPresent(digest, (same, count) -> count > 1 ? count - 1 : null);
                        return goes;
                    });
        }
        // Only a source that began with no copy may lack a row.
        if (!owed.isEmpty()
                && plan.get()
                        .options()
                        .find(TableChoice.START)
                        .orElse("snapshot")
                        .equalsIgnoreCase("snapshot")) {
            throw new NeedsCopy("A row that was deleted is not in the mirror");
        }
    }

    private void delete(byte[] key) {
        add(new Object[plan.get().mirror().columns().size()], key, true);
    }

    private void add(@Nullable Object[] row, byte[] key, boolean deletes) {
        TableDefinition mirror = plan.get().mirror();
        row[mirror.indexOf(mirror.primaryKey().get(0))] = key;
        delivery.to(mirror).add(row, deletes);
    }
}
