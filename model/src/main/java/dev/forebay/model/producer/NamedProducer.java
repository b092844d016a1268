package dev.forebay.model.producer;

/** A transactional producer at one epoch. Of those with one name, only the latest can store anything. */
public record NamedProducer(String name, long id, short epoch) {}
