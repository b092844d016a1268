package dev.forebay.model.service;

import dev.forebay.model.table.Position;
import java.time.Instant;

/** A named state of a table, whose files are kept until it is dropped. */
public record Savepoint(String name, Instant time, Position position) {}
