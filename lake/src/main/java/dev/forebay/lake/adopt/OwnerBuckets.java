package dev.forebay.lake.adopt;

import dev.forebay.lake.layout.BucketCounts;
import dev.forebay.lake.layout.FileGroup;
import dev.forebay.model.table.TableOptions;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalInt;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hudi.common.model.PartitionBucketIndexHashingConfig;
import org.apache.hudi.common.util.Option;
import org.apache.hudi.storage.StoragePath;
import org.jspecify.annotations.Nullable;

/** The bucket counts of the owner's table, as far as they can be told. Only its rows can prove them. */
final class OwnerBuckets {
    private static final Pattern BUCKET_ID = Pattern.compile("0000(\\d{4})-.*");

    private final OwnerTable owner;
    private final @Nullable PartitionBucketIndexHashingConfig rules;

    OwnerBuckets(OwnerTable owner) throws IOException {
        this.owner = owner;
        rules = owner.client()
                                .getStorage()
                                .exists(new StoragePath(owner.client().getHashingMetadataConfigPath()))
                        && PartitionBucketIndexHashingConfig.getHashingConfigToLoad(owner.client(), Option.empty())
                                .isPresent()
                ? PartitionBucketIndexHashingConfig.loadingLatestHashingConfig(owner.client())
                : null;
    }

    /** Empty for a table with no bucket index, or with more buckets than Forebay allows. */
    OptionalInt usual() throws IOException {
        String pinned = owner.config().getProps().getProperty("hoodie.bucket.index.num.buckets", "");
        int count;
        if (rules != null) {
            count = rules.getDefaultBucketNumber();
        } else {
            count = pinned.matches("\\d{1,9}") ? Integer.parseInt(pinned) : fromFileIds();
        }
        return count >= 1 && count <= TableOptions.MAX_BUCKETS ? OptionalInt.of(count) : OptionalInt.empty();
    }

    BucketCounts counts(int usual, Set<String> partitions) {
        Map<String, Integer> byPartition = new HashMap<>();
        String expressions = rules == null ? "" : Objects.requireNonNullElse(rules.getExpressions(), "");
        for (String rule : expressions.split(";", -1)) {
            int comma = rule.lastIndexOf(',');
            if (comma > 0) {
                int count = Integer.parseInt(rule.substring(comma + 1).strip());
                partitions.stream()
                        .filter(Pattern.compile(rule.substring(0, comma).strip())
                                .asPredicate())
                        .forEach(partition -> byPartition.putIfAbsent(partition, count));
            }
        }
        byPartition.values().removeIf(count -> count == usual);
        return new BucketCounts(usual, byPartition);
    }

    /** A writer's count is its own setting, but the number of each bucket starts the ids of its files. */
    private int fromFileIds() throws IOException {
        OwnerTimeline timeline = new OwnerTimeline(owner);
        int count = 0;
        for (FileGroup.Id group :
                timeline.slices(owner.partitions(), timeline.completed()).keySet()) {
            Matcher id = BUCKET_ID.matcher(group.fileId());
            if (!id.matches()) {
                return 0;
            }
            count = Math.max(count, Integer.parseInt(id.group(1)) + 1);
        }
        return count;
    }
}
