package dev.forebay.model.session;

import dev.forebay.model.table.Quotas;
import dev.forebay.model.table.TableId;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.LongSupplier;

/** What is left, on one node, of the quotas of tables and of their clients. */
final class Allowances {
    static final int MOST_CLIENTS = 20_000;

    private static final Duration BURST = Duration.ofSeconds(1);
    private static final long SWEEP_NANOS = Duration.ofSeconds(1).toNanos();

    private final Map<Key, Allowance> allowances = new HashMap<>();
    private final LongSupplier nanos;
    private long sweptNanos;

    /** Those clients for whom there is no room share one allowance, so that ever new names gain nothing. */
    private enum Holder {
        TABLE,
        CLIENT,
        OTHER_CLIENTS
    }

    private record Key(TableId table, Holder holder, String client) {}

    Allowances(LongSupplier nanos) {
        this.nanos = nanos;
        sweptNanos = nanos.getAsLong();
    }

    synchronized Optional<Throttle> take(TableId table, Quotas quotas, String client, long rows, long bytes) {
        long now = nanos.getAsLong();
        if (now - sweptNanos > SWEEP_NANOS) {
            allowances.values().removeIf(allowance -> allowance.isFull(now));
            sweptNanos = now;
        }
        Key own = new Key(table, Holder.CLIENT, client);
        if (allowances.size() >= MOST_CLIENTS && !allowances.containsKey(own)) {
            own = new Key(table, Holder.OTHER_CLIENTS, "");
        }
        Duration ofClient = take(own, quotas.ofClient(client), rows, bytes, now);
        Duration ofTable = take(new Key(table, Holder.TABLE, ""), quotas.table(), rows, bytes, now);
        if (ofClient.compareTo(ofTable) > 0) {
            return Optional.of(new Throttle(ofClient, quotas.ofClient(client), Optional.of(client)));
        }
        return ofTable.isZero()
                ? Optional.empty()
                : Optional.of(new Throttle(ofTable, quotas.table(), Optional.empty()));
    }

    private Duration take(Key key, Quotas.Rate rate, long rows, long bytes, long now) {
        return rate.isUnlimited()
                ? Duration.ZERO
                : allowances
                        .computeIfAbsent(key, unused -> new Allowance(BURST))
                        .take(rate, rows, bytes, now);
    }
}
