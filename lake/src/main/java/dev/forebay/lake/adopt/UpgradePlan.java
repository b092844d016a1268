package dev.forebay.lake.adopt;

import dev.forebay.lake.DataFile;
import dev.forebay.lake.layout.BucketCounts;
import java.nio.charset.StandardCharsets;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * All that it takes to finish an upgrade after a crash.
 *
 * @param ordering the name of the ordering column
 * @param properties the owner's {@code hoodie.properties}, a character for each byte
 * @param timelineFolder relative to the table's folder
 * @param instants the names in that folder when the files were staged
 * @param partitions the paths of the owner's partitions
 * @param kept the files that stay, or null if the table is rewritten
 */
record UpgradePlan(
        Stage stage,
        @Nullable String ordering,
        String position,
        long lastEdit,
        String properties,
        String timelineFolder,
        List<String> instants,
        List<String> partitions,
        @Nullable Kept kept) {

    /** What has been done. Only from the first is there a way back. */
    enum Stage {
        STAGED,
        /** No other writer can open the table, and none has written since the files were staged. */
        FENCED,
        /** The owner's files that do not stay are gone. */
        CLEARED,
        /** The files and the properties are ours. */
        SEEDED,
        DONE
    }

    /** @param merged staged base files for the groups whose files Forebay cannot read; their paths are within staging */
    record Kept(List<DataFile> files, List<DataFile> merged, BucketCounts buckets) {}

    byte[] propertyBytes() {
        return properties.getBytes(StandardCharsets.ISO_8859_1);
    }

    UpgradePlan at(Stage next) {
        return new UpgradePlan(
                next, ordering, position, lastEdit, properties, timelineFolder, instants, partitions, kept);
    }
}
