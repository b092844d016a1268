package dev.forebay.model.service;

import dev.forebay.model.table.TableName;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One row of {@code system.jobs}.
 *
 * @param kind such as {@code compact}, {@code cluster} or {@code clean}
 * @param state {@code waiting}, {@code running}, {@code done}, {@code failed} or {@code cancelled}
 * @param workers the names of those that hold or held its tasks
 */
public record Job(
        long id,
        TableName table,
        String kind,
        String state,
        int tasksDone,
        int tasks,
        long inputBytes,
        List<String> workers,
        int attempts,
        Instant planned,
        @Nullable Instant ended,
        @Nullable String error) {}
