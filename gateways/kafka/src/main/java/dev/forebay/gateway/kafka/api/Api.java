package dev.forebay.gateway.kafka.api;

import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.ApiMessage;
import org.jspecify.annotations.Nullable;

/**
 * One request of the protocol, in the versions that work. Only those are advertised, and no other reaches the handler.
 *
 * @param isPipelined whether such a request may begin while its connection still waits for the answers to others of its kind
 */
public record Api<Q extends ApiMessage>(
        ApiKeys key, short oldest, short newest, Class<Q> requestType, Handler<Q> handler, boolean isPipelined) {
    /** Answers one kind of request. */
    public interface Handler<Q> {
        /**
         * Runs on a pooled thread that it may block for a while, for one request of a connection at a time and in their
         * order. A long wait belongs in the future. Answers are sent in the order of the requests. A failure is sent as
         * the request's general error answer, by {@link KafkaErrors}.
         *
         * @param request its buffers are on the heap, and are never reused
         * @return completes on any thread; with null for a request that gets no answer. An answer that is {@link
         *     AutoCloseable} is closed once it has been sent or dropped.
         */
        CompletableFuture<? extends @Nullable ApiMessage> answer(Q request, Call call);
    }

    public static <Q extends ApiMessage> Api<Q> of(
            ApiKeys key, int oldest, int newest, Class<Q> requestType, Handler<Q> handler) {
        return new Api<>(key, (short) oldest, (short) newest, requestType, handler, false);
    }

    /** For a handler that has its answer when it returns. */
    public static <Q extends ApiMessage> Api<Q> immediate(
            ApiKeys key, int oldest, int newest, Class<Q> requestType, BiFunction<Q, Call, ApiMessage> handler) {
        return of(
                key,
                oldest,
                newest,
                requestType,
                (request, call) -> CompletableFuture.completedFuture(handler.apply(request, call)));
    }

    public Api<Q> pipelined() {
        return new Api<>(key, oldest, newest, requestType, handler, true);
    }

    public boolean supports(short version) {
        return version >= oldest && version <= newest;
    }

    public CompletableFuture<? extends @Nullable ApiMessage> answer(ApiMessage request, Call call) {
        return handler.answer(requestType.cast(request), call);
    }
}
