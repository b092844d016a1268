package dev.forebay.faults.history;

import java.util.ArrayList;
import java.util.List;

/** The operations of a run, which any thread may add to. */
public final class History {
    private final long origin = System.nanoTime();
    private final List<Operation> operations = new ArrayList<>();

    public long now() {
        return System.nanoTime() - origin;
    }

    /** Records an operation that ends now. */
    public synchronized void add(String client, long start, Outcome outcome, Action action, String error) {
        operations.add(new Operation(client, start, now(), outcome, action, error.replace('\n', ' ')));
    }

    /** In the order in which they ended. */
    public synchronized List<Operation> operations() {
        return List.copyOf(operations);
    }

    /** Those that began at or after {@code time}, and have ended. */
    public synchronized List<Operation> since(long time) {
        int first = operations.size();
        while (first > 0 && operations.get(first - 1).end() >= time) {
            first--;
        }
        return operations.subList(first, operations.size()).stream()
                .filter(operation -> operation.start() >= time)
                .toList();
    }
}
