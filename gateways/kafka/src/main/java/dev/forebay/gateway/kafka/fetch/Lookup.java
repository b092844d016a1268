package dev.forebay.gateway.kafka.fetch;

import dev.forebay.model.service.ServedTable;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Finds a topic's table once for all its partitions, each of which then has the same table or the same failure. */
final class Lookup implements Supplier<ServedTable> {
    private final Supplier<ServedTable> search;
    private @Nullable ServedTable found;
    private @Nullable RuntimeException failure;

    Lookup(Supplier<ServedTable> search) {
        this.search = search;
    }

    @Override
    public ServedTable get() {
        if (failure != null) {
            throw failure;
        }
        try {
            found = found == null ? search.get() : found;
            return found;
        } catch (RuntimeException failed) {
            failure = failed;
            throw failed;
        }
    }
}
