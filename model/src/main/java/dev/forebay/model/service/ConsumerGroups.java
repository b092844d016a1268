package dev.forebay.model.service;

/** Readers that share out shards among themselves, and keep their place in them. */
public record ConsumerGroups(GroupMembers members, GroupOffsets offsets) {}
