package dev.forebay.faults.clients;

import dev.forebay.faults.history.Action;
import dev.forebay.faults.history.History;
import dev.forebay.faults.history.Outcome;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** Runs one client's operations, and puts each into the history. */
final class Recorder {
    private final History history;
    private final String client;

    Recorder(History history, String client) {
        this.history = history;
        this.client = client;
    }

    /** Takes the server at its word: a refusal with any other code than these promises that nothing was stored. */
    static Outcome outcomeOf(ForebayException failure) {
        boolean open =
                failure.code() == ErrorCode.OUTCOME_UNKNOWN || failure.code().kind() == ErrorCode.Kind.INTERNAL;
        return open ? Outcome.UNKNOWN : Outcome.FAILED;
    }

    /** For an operation that is known in full before it runs. */
    Outcome attempt(Action action, Runnable call) {
        long start = history.now();
        try {
            call.run();
            history.add(client, start, Outcome.SUCCEEDED, action, "");
            return Outcome.SUCCEEDED;
        } catch (ForebayException failure) {
            history.add(client, start, outcomeOf(failure), action, failure.code() + " " + failure.getMessage());
            return outcomeOf(failure);
        }
    }

    /** For one whose answer is a part of it. Gives whether there was an answer. */
    boolean read(String what, Supplier<Action> call) {
        long start = history.now();
        try {
            history.add(client, start, Outcome.SUCCEEDED, call.get(), "");
            return true;
        } catch (ForebayException failure) {
            history.add(
                    client, start, Outcome.FAILED, new Action.Other(what), failure.code() + " " + failure.getMessage());
            return false;
        }
    }

    /** For a write that is only begun by the call. The future completes, in either way, once it is recorded. */
    CompletableFuture<Void> attemptLater(Action action, Supplier<CompletableFuture<Void>> call) {
        long start = history.now();
        CompletableFuture<Void> answer;
        try {
            answer = call.get();
        } catch (ForebayException stopped) {
            answer = CompletableFuture.failedFuture(stopped);
        }
        return answer.whenComplete((stored, thrown) -> {
            if (thrown == null) {
                history.add(client, start, Outcome.SUCCEEDED, action, "");
            } else {
                ForebayException failure = ForebayException.from(thrown);
                history.add(client, start, outcomeOf(failure), action, failure.code() + " " + failure.getMessage());
            }
        });
    }
}
