package dev.forebay.lake.adopt;

import java.util.List;
import java.util.Optional;
import org.apache.hudi.common.util.PartitionPathEncodeUtils;
import org.jspecify.annotations.Nullable;

/**
 * What it takes to read the owner's files.
 *
 * @param avro with Hudi's meta fields, if the table has them
 * @param internal Hudi's schema by column id, if the table keeps one
 * @param internalSince the instant of that schema's last change. Older files may use its names for other columns.
 * @param folderFields the partition fields, if they were dropped from the files
 * @param wholeRows whether each write replaces a whole row, so that a row's commit time tells its version
 */
record OwnerSchema(
        String avro,
        @Nullable String internal,
        String internalSince,
        List<String> folderFields,
        boolean hiveStyle,
        boolean urlEncoded,
        boolean wholeRows) {

    /** The text of one of {@link #folderFields} in a partition's path. */
    Optional<String> folderValue(String partitionPath, String field) {
        String[] folders = partitionPath.split("/", folderFields.size());
        int index = folderFields.indexOf(field);
        String text = index < folders.length ? folders[index] : "";
        if (hiveStyle && text.startsWith(field + "=")) {
            text = text.substring(field.length() + 1);
        }
        if (text.isEmpty() || text.equals(PartitionPathEncodeUtils.DEFAULT_PARTITION_PATH)) {
            return Optional.empty();
        }
        return Optional.of(urlEncoded ? PartitionPathEncodeUtils.unescapePathName(text) : text);
    }
}
