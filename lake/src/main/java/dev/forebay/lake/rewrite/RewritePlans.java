package dev.forebay.lake.rewrite;

import dev.forebay.lake.Rewrite;
import dev.forebay.lake.layout.FileGroup;
import dev.forebay.lake.layout.InstantTimes;
import dev.forebay.model.table.TableDefinition;
import java.time.Instant;
import java.util.Collection;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;

/** Splits rewrites into tasks. */
public final class RewritePlans {
    private RewritePlans() {}

    /** @param schemaVersion that of the last flush before {@code instant} */
    public static Rewrite compaction(String instant, List<FileGroup> groups, int schemaVersion) {
        return ofGroups(instant, Rewrite.Kind.COMPACT, groups, 0, schemaVersion);
    }

    public static Optional<Rewrite> clustering(
            TableDefinition table, Collection<FileGroup> groups, Rewrite.Scope scope, Instant now) {
        String id = newId(now);
        List<Rewrite.Task> tasks = ClusteringPolicy.choose(table, groups, scope, now).stream()
                .map(files ->
                        new Rewrite.Task(id, Rewrite.Kind.CLUSTER, files.get(0).partitionPath(), files, 0))
                .toList();
        return tasks.isEmpty() ? Optional.empty() : Optional.of(new Rewrite(id, Rewrite.Kind.CLUSTER, tasks));
    }

    /**
     * An empty group gets no task, since it may bear the id of a new bucket that another task fills.
     *
     * @param buckets a multiple of the present count of the one partition that holds {@code groups}
     */
    public static Rewrite rescale(List<FileGroup> groups, int buckets, Instant now) {
        List<FileGroup> filled = groups.stream().filter(FileGroup::holdsChanges).toList();
        return ofGroups(newId(now), Rewrite.Kind.RESCALE, filled, buckets, 0);
    }

    private static Rewrite ofGroups(
            String id, Rewrite.Kind kind, List<FileGroup> groups, int buckets, int schemaVersion) {
        return new Rewrite(
                id,
                kind,
                groups.stream()
                        .filter(group -> !group.files().isEmpty())
                        .map(group -> new Rewrite.Task(
                                id, kind, group.id().partitionPath(), group.files(), buckets, schemaVersion))
                        .toList());
    }

    private static String newId(Instant now) {
        return InstantTimes.format(now) + "-"
                + HexFormat.of().toHexDigits(ThreadLocalRandom.current().nextInt());
    }
}
