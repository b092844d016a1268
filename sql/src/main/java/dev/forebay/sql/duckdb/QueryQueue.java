package dev.forebay.sql.duckdb;

import dev.forebay.model.service.Metric;
import dev.forebay.model.session.FairPlaces;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.LongSupplier;

/**
 * Lets a few queries compute at a time, and their clients take turns. A query waits, has a turn, and may then be paused
 * by its reader and wait again, until it is closed. One that computes for long goes on beside the turns.
 */
final class QueryQueue {
    /** Each holds its memory and its pins while its reader stalls. */
    static final int MAX_STARTED = 64;

    static final int MAX_LONG = 8;
    static final Duration LONG_AFTER = Duration.ofSeconds(2);

    /** A reader that is quicker keeps the turn between its batches. */
    static final Duration SLOW_READER_AFTER = Duration.ofMillis(50);

    private final int turns;
    private final LongSupplier nanos;

    // Guarded by this.
    private final List<Ticket> tickets = new ArrayList<>();
    private final Map<String, Client> clients = new HashMap<>();
    private long grants;
    private long waitedNanos;
    private boolean resumedLast;

    private enum State {
        PAUSED,
        WAITING,
        IN_TURN,
        LONG
    }

    private static final class Client {
        int tickets;
        int started;
        long lastGrant;
    }

    /** @param nanos a clock that never jumps */
    QueryQueue(int turns, LongSupplier nanos) {
        this.turns = turns;
        this.nanos = nanos;
    }

    synchronized Ticket enter(String holder) {
        Ticket ticket = new Ticket(holder, clients.computeIfAbsent(holder, name -> new Client()));
        ticket.client.tickets++;
        tickets.add(ticket);
        return ticket;
    }

    /** Takes back the turns of slow readers and of long queries. Call it every so often. */
    synchronized void review() {
        long now = nanos.getAsLong();
        for (Ticket ticket : tickets) {
            boolean computes = ticket.state == State.IN_TURN || ticket.state == State.LONG;
            if (computes && ticket.isWithReader && now - ticket.withReaderSince >= SLOW_READER_AFTER.toNanos()) {
                ticket.hasSlowReader = true;
                ticket.state = State.PAUSED;
            } else if (ticket.state == State.IN_TURN
                    && now - ticket.since >= LONG_AFTER.toNanos()
                    && count(State.LONG) < MAX_LONG) {
                ticket.state = State.LONG;
            }
        }
        grantTurns();
    }

    synchronized List<Metric> metrics() {
        return List.of(
                metric("waiting", "Queries that wait for a turn.", count(State.WAITING)),
                metric("running", "Queries of the queue that compute.", count(State.IN_TURN) + count(State.LONG)),
                metric("paused", "Queries that wait for their readers.", count(State.PAUSED)),
                metric("wait_seconds_total", "Time that queries waited for their turns.", waitedNanos / 1e9));
    }

    static Metric metric(String name, String help, double value) {
        return new Metric("forebay_queries_" + name, help, Map.of(), value);
    }

    /** Started and new queries alternate, so that neither kind starves the other. */
    private void grantTurns() {
        while (count(State.IN_TURN) < turns) {
            int started =
                    clients.values().stream().mapToInt(client -> client.started).sum();
            Optional<Ticket> next = tickets.stream()
                    .filter(ticket -> ticket.state == State.WAITING)
                    .filter(ticket ->
                            ticket.isStarted || FairPlaces.isWithinShare(ticket.client.started, MAX_STARTED - started))
                    .min(Comparator.comparing((Ticket ticket) -> ticket.isStarted == resumedLast)
                            .thenComparingLong(ticket -> ticket.client.lastGrant)
                            .thenComparingLong(ticket -> ticket.lastGrant));
            if (next.isEmpty()) {
                return;
            }
            next.get().grant();
        }
    }

    private int count(State state) {
        return (int) tickets.stream().filter(ticket -> ticket.state == state).count();
    }

    /** One query's place in the queue. */
    final class Ticket implements AutoCloseable {
        private final String holder;
        private final Client client;
        private State state = State.PAUSED;
        private CompletableFuture<Boolean> turn = new CompletableFuture<>();
        private long since;
        private long lastGrant;
        private long withReaderSince;
        private boolean isStarted;
        private boolean isWithReader;
        private boolean hasSlowReader;

        private Ticket(String holder, Client client) {
            this.holder = holder;
            this.client = client;
        }

        /** Completes when the query may compute. */
        CompletableFuture<?> ask() {
            synchronized (QueryQueue.this) {
                isWithReader = false;
                if (state == State.PAUSED) {
                    state = State.WAITING;
                    since = nanos.getAsLong();
                    turn = new CompletableFuture<>();
                    grantTurns();
                }
                return turn;
            }
        }

        /** The query computes nothing until it asks again. */
        void handToReader() {
            synchronized (QueryQueue.this) {
                isWithReader = true;
                withReaderSince = nanos.getAsLong();
                if (hasSlowReader) {
                    state = State.PAUSED;
                    grantTurns();
                }
            }
        }

        @Override
        public void close() {
            synchronized (QueryQueue.this) {
                if (tickets.remove(this)) {
                    waitedNanos += state == State.WAITING ? nanos.getAsLong() - since : 0;
                    client.started -= isStarted ? 1 : 0;
                    if (--client.tickets == 0) {
                        clients.remove(holder);
                    }
                    grantTurns();
                }
            }
        }

        private void grant() {
            long now = nanos.getAsLong();
            waitedNanos += now - since;
            since = now;
            resumedLast = isStarted;
            client.started += isStarted ? 0 : 1;
            isStarted = true;
            lastGrant = ++grants;
            client.lastGrant = lastGrant;
            state = State.IN_TURN;
            turn.complete(true);
        }
    }
}
