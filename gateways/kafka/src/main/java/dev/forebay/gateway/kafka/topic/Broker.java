package dev.forebay.gateway.kafka.topic;

/** A node as Kafka's clients know it. */
public record Broker(int id, String host, int port) {}
