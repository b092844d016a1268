package dev.forebay.gateway.kafka;

import dev.forebay.gateway.kafka.api.Api;
import dev.forebay.gateway.kafka.api.Threads;
import dev.forebay.gateway.kafka.topic.Brokers;
import dev.forebay.gateway.kafka.topic.Topics;
import dev.forebay.model.service.Backend;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.apache.arrow.memory.BufferAllocator;

/**
 * Every request that the gateway answers, and what their handlers are made from.
 *
 * @param onClose takes what must run when the gateway stops, after the last handler has returned
 */
record Apis(
        Backend backend,
        Topics topics,
        Brokers brokers,
        BufferAllocator allocator,
        Threads threads,
        Consumer<Runnable> onClose) {
    List<Api<?>> all() {
        List<Api<?>> all = new ArrayList<>();
        all.addAll(reading());
        all.addAll(producing());
        all.addAll(groups());
        return all;
    }

    private List<Api<?>> reading() {
        return List.of();
    }

    private List<Api<?>> producing() {
        return List.of();
    }

    private List<Api<?>> groups() {
        return List.of();
    }
}
