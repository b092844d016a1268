package dev.forebay.master.transactions;

import static java.util.Objects.requireNonNull;

import dev.forebay.model.service.TransactionId;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;

/** How the latest transactions ended. Each name has its own share, so that a busy writer does not push out another's. */
final class Outcomes {
    static final Duration LIFETIME = Duration.ofDays(7);
    static final int MOST_FOR_A_NAME = 1000;
    static final int MOST = 100_000;

    /** By the transaction's number, oldest first. */
    private final Map<Long, Outcome> outcomes = new LinkedHashMap<>();

    private final Map<String, Deque<Long>> numbersByName = new HashMap<>();

    record Outcome(TransactionId id, String name, Ending ending, long atMicros) {}

    void add(Outcome outcome) {
        outcomes.put(outcome.id().number(), outcome);
        Deque<Long> numbers = numbersByName.computeIfAbsent(outcome.name(), name -> new ArrayDeque<>());
        numbers.add(outcome.id().number());
        if (numbers.size() > MOST_FOR_A_NAME) {
            forgetOldestOf(outcome.name());
        }
        if (outcomes.size() > MOST) {
            forgetOldestOf(oldest().name());
        }
    }

    Optional<Ending> of(TransactionId id) {
        return Optional.ofNullable(outcomes.get(id.number()))
                .filter(found -> found.id().equals(id))
                .map(Outcome::ending);
    }

    boolean anyExpired(long nowMicros) {
        return !outcomes.isEmpty() && oldest().atMicros() < nowMicros - TimeUnit.MICROSECONDS.convert(LIFETIME);
    }

    void expire(long nowMicros) {
        while (anyExpired(nowMicros)) {
            forgetOldestOf(oldest().name());
        }
    }

    List<Outcome> all() {
        return List.copyOf(outcomes.values());
    }

    private Outcome oldest() {
        return outcomes.values().iterator().next();
    }

    private void forgetOldestOf(String name) {
        Deque<Long> numbers = requireNonNull(numbersByName.get(name));
        outcomes.remove(numbers.remove());
        if (numbers.isEmpty()) {
            numbersByName.remove(name);
        }
    }
}
