package dev.forebay.cluster.route;

import dev.forebay.cluster.owner.Owner;
import dev.forebay.cluster.peer.Conversation;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.service.TableWrites;
import dev.forebay.model.table.TableDefinition;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;

/** The owner's end of a {@link WriterRelay}: it stores batches as they come, and acknowledges them in order. */
final class RelayedBatches {
    static final String SUBJECT = "streaming-write";

    private RelayedBatches() {}

    record Opening(TableDefinition table, UUID writer) {}

    record Next(long sequence) {}

    /** Of the oldest batch that had no answer yet. A refusal ends the conversation instead. */
    record Stored() {}

    static void serve(Owner owner, Opening opening, Conversation relay) {
        TableWrites writes = owner.tables().writes();
        Deque<CompletableFuture<Void>> unanswered = new ArrayDeque<>();
        while (true) {
            Optional<Next> next = unanswered.isEmpty()
                    ? Optional.of(Forwarding.next(relay, Next.class))
                    : relay.receive(Next.class, Duration.ZERO);
            if (next.isEmpty()) {
                // Batches that come during this wait share the next sync.
                answer(unanswered.remove(), relay);
            } else {
                try {
                    unanswered.add(writes.write(
                            opening.table(),
                            relay.batch(),
                            opening.writer(),
                            next.get().sequence()));
                } catch (RuntimeException refusal) {
                    unanswered.forEach(earlier -> answer(earlier, relay));
                    throw refusal;
                }
            }
            while (!unanswered.isEmpty() && unanswered.element().isDone()) {
                answer(unanswered.remove(), relay);
            }
        }
    }

    static void await(CompletableFuture<Void> stored) {
        try {
            stored.join();
        } catch (CompletionException failure) {
            throw ForebayException.from(failure);
        }
    }

    private static void answer(CompletableFuture<Void> stored, Conversation relay) {
        await(stored);
        relay.send(new Stored());
    }
}
