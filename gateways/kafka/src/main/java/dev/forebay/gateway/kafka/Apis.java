package dev.forebay.gateway.kafka;

import dev.forebay.gateway.kafka.admin.ClusterLayout;
import dev.forebay.gateway.kafka.admin.Configs;
import dev.forebay.gateway.kafka.admin.Metadata;
import dev.forebay.gateway.kafka.admin.TopicChanges;
import dev.forebay.gateway.kafka.api.Api;
import dev.forebay.gateway.kafka.api.Threads;
import dev.forebay.gateway.kafka.fetch.Fetches;
import dev.forebay.gateway.kafka.fetch.ListOffsets;
import dev.forebay.gateway.kafka.groups.GroupApis;
import dev.forebay.gateway.kafka.produce.ProducerApis;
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
        KafkaSettings settings,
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
        TopicChanges changes = new TopicChanges(backend, topics);
        ClusterLayout layout = new ClusterLayout(backend, topics, threads.workers());
        List<Api<?>> all = new ArrayList<>(changes.apis());
        all.addAll(new Metadata(topics, brokers, layout, settings.createsTopics() ? changes : null).apis());
        all.addAll(new Configs(backend.catalog(), topics, changes, settings.createsTopics()).apis());
        BufferAllocator answers = allocator.newChildAllocator("fetches", 0, Long.MAX_VALUE);
        onClose.accept(answers::close);
        all.add(new Fetches(backend.shardReads(), topics, answers, settings.fetchMemoryBytes(), threads).api());
        all.add(new ListOffsets(backend.shardReads(), topics).api());
        return all;
    }

    private List<Api<?>> producing() {
        return ProducerApis.of(backend.producers(), topics, allocator);
    }

    private List<Api<?>> groups() {
        return GroupApis.of(backend, topics, brokers, threads);
    }
}
