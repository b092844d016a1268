package dev.forebay.lake.layout;

import dev.forebay.lake.LakeJson;
import dev.forebay.lake.storage.DurableFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.hudi.common.model.PartitionBucketIndexHashingConfig;

/**
 * The files that tell stock Hudi each partition's bucket count. It obeys the newest one whose instant is not a pending
 * replacecommit.
 */
public final class HashingConfig {
    private static final String FIRST = PartitionBucketIndexHashingConfig.INITIAL_HASHING_CONFIG_INSTANT;
    private static final String SUFFIX = PartitionBucketIndexHashingConfig.HASHING_CONFIG_FILE_SUFFIX;

    private final DurableFiles files;
    private final Path folder;

    public HashingConfig(TableContext context) {
        files = context.files();
        folder = context.folder().hoodie().resolve(".bucket_index/partition_bucket_index_meta/configs");
    }

    /** Hudi fails on a folder with no committed file, so the first change brings one for the time before it. */
    public void write(String pendingInstant, BucketCounts before, BucketCounts after) throws IOException {
        if (files.names(folder).isEmpty()) {
            write(FIRST, before);
        }
        write(pendingInstant, after);
    }

    /** Hudi would take an unfinished file for a whole one, once its instant is off the timeline. */
    public void remove(String instant) throws IOException {
        files.deleteUnfinished(folder);
        if (files.names(folder).contains(instant + SUFFIX)) {
            files.delete(List.of(folder.resolve(instant + SUFFIX)));
        }
    }

    /** The rules are regular expressions. The last is for the rest, as Hudi caches its default by the rules alone. */
    static String expressions(BucketCounts counts) {
        StringBuilder rules = new StringBuilder();
        new TreeMap<>(counts.byPartition()).forEach((path, buckets) -> {
            rules.append("\\A");
            path.codePoints().forEach(point -> rules.append(literal(point)));
            rules.append("\\z,").append(buckets).append(';');
        });
        return rules.append(".*,").append(counts.usual()).toString();
    }

    private static String literal(int point) {
        boolean plain = point < 128 && (Character.isLetterOrDigit(point) || "=-_/".indexOf(point) >= 0);
        return plain ? Character.toString(point) : "\\x{" + Integer.toHexString(point) + "}";
    }

    private void write(String instant, BucketCounts counts) throws IOException {
        Map<String, Object> config = Map.of(
                "expressions",
                expressions(counts),
                "defaultBucketNumber",
                counts.usual(),
                "rule",
                "regex",
                "version",
                PartitionBucketIndexHashingConfig.CURRENT_VERSION,
                "instant",
                instant);
        files.replace(folder.resolve(instant + SUFFIX), LakeJson.write(new TreeMap<>(config)));
    }
}
