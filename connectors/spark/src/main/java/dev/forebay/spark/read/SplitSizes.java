package dev.forebay.spark.read;

import dev.forebay.model.plan.Split;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.internal.SQLConf;

/** How much one task reads, by the settings and the rule that Spark has for plain files. */
record SplitSizes(long maxBytes, long openCostBytes, int parallelism) {
    static SplitSizes of(SparkSession session) {
        SQLConf settings = session.sessionState().conf();
        scala.Option<Object> least = settings.filesMinPartitionNum();
        return new SplitSizes(
                settings.filesMaxPartitionBytes(),
                settings.filesOpenCostInBytes(),
                least.isDefined() ? (Integer) least.get() : session.leafNodeDefaultParallelism());
    }

    long taskBytes(long totalBytes) {
        return Math.max(1, Math.min(maxBytes, Math.max(openCostBytes, totalBytes / parallelism)));
    }

    /** The largest splits come first, so that no long task starts last. */
    List<List<Split>> group(List<Split> splits) {
        long limit = taskBytes(splits.stream()
                .mapToLong(split -> split.bytes() + openCostBytes)
                .sum());
        List<List<Split>> groups = new ArrayList<>();
        long filled = 0;
        for (Split split : splits.stream()
                .sorted(Comparator.comparingLong(Split::bytes).reversed())
                .toList()) {
            if (groups.isEmpty() || filled + split.bytes() > limit) {
                groups.add(new ArrayList<>());
                filled = 0;
            }
            groups.get(groups.size() - 1).add(split);
            filled += split.bytes() + openCostBytes;
        }
        return groups;
    }
}
